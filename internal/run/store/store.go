// Package store keeps a run on disk, as plain files that are private to their owner.
// Every path in a run is relative, so its folder can be moved.
// What to run, how to grade it and what the verdict is are not its job.
package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/schemas"
)

const (
	manifestFile = "manifest.json"
	fixturesDir  = "fixtures"
	trialsDir    = "trials"
	errorsDir    = "errors"
	lockFile     = ".lock"
	// partialDir holds whatever is not yet whole. The next writer clears it.
	partialDir = ".partial"
)

// IncidentsDir lies beside the runs, so that removing one does not remove its incidents.
const IncidentsDir = "migrate-incidents"

// Run is a run's folder.
type Run struct {
	Dir string
	// Manifest is nil in a run that has not begun.
	Manifest *schemas.Manifest
	lock     *flock.Flock
}

// Exists reports whether dir holds a run.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestFile))
	return err == nil
}

// Home is the folder that holds a run, or would. For one of several candidates, it is the one that holds them all.
func Home(dir string) string {
	parent := filepath.Join(dir, "..")
	if HoldsCandidates(parent) {
		return filepath.Join(parent, "..")
	}
	return parent
}

// Beside lists the runs in the home of dir, with those of each gate of several candidates there.
func Beside(dir string) []string { return runsIn(Home(dir)) }

func runsIn(folder string) []string {
	var runs []string
	items, _ := os.ReadDir(folder) // A folder that cannot be listed shows none.
	for _, item := range items {
		other := filepath.Join(folder, item.Name())
		if _, err := os.Stat(filepath.Join(other, fixturesDir)); err == nil && Exists(other) {
			runs = append(runs, other)
		} else if item.IsDir() && HoldsCandidates(other) {
			runs = append(runs, runsIn(other)...)
		}
	}
	return runs
}

// Kind is the kind of run that a command works on. Any other is refused.
type Kind int

// The kinds of run.
const (
	Gate Kind = iota
	AB
	// Either is a gate's run or an A/B run.
	Either
	Tryout
)

// Open opens a gate's run for reading.
func Open(dir string) (*Run, error) { return Gate.Open(dir) }

// Open opens a run for reading.
func (k Kind) Open(dir string) (*Run, error) {
	if HoldsCandidates(dir) {
		return nil, nameOneCandidate(dir)
	}
	if !Exists(dir) {
		return nil, fmt.Errorf("%s is not a run: it has no %s; give the folder that `migrate gate` printed",
			dir, manifestFile)
	}
	run := &Run{Dir: dir, Manifest: &schemas.Manifest{}}
	if err := schemas.ReadFile(run.path(manifestFile), run.Manifest); err != nil {
		return nil, err
	}
	isAB := run.Manifest.AB != nil
	lacksTest := func(fixture schemas.PlannedFixture) bool { return fixture.Test == nil }
	if isAB && slices.ContainsFunc(run.Manifest.Fixtures, lacksTest) {
		return nil, damaged(run.path(manifestFile))
	}
	switch {
	case k != Tryout && run.Manifest.IsTryout():
		return nil, fmt.Errorf("%s holds the incumbent's tryouts, which compare nothing; each is in %s",
			dir, run.path(trialsDir))
	case k == Tryout && !run.Manifest.IsTryout():
		return nil, fmt.Errorf("%s is a run that compares two arms, and no tryout", dir)
	case k == Gate && isAB:
		return nil, fmt.Errorf("%s is an A/B run, which tests a rule, and this needs a gate's run; "+
			"`migrate report` shows it, and `migrate ab run --out` resumes it", dir)
	case k == AB && !isAB:
		return nil, fmt.Errorf("%s is a gate's run, not an A/B run; name another folder with --out", dir)
	}
	return run, nil
}

func damaged(path string) error {
	return fmt.Errorf("%s is not as migrate wrote it; restore it from a copy", path)
}

func (r *Run) path(parts ...string) string { return filepath.Join(r.Dir, filepath.Join(parts...)) }

// SaveManifest replaces the manifest in one step.
func (r *Run) SaveManifest(manifest *schemas.Manifest) error {
	if err := WriteDocument(r.path(manifestFile), manifest); err != nil {
		return err
	}
	r.Manifest = manifest
	return nil
}
