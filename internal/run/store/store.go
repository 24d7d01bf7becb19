// Package store keeps a run on disk, as plain files that are private to their owner.
// Every path in a run is relative, so its folder can be moved. It decides nothing.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/vaultgate/migrate/internal/vault/tree"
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

// Beside lists the runs in the folder that holds dir, or would.
func Beside(dir string) []string {
	var runs []string
	items, _ := os.ReadDir(filepath.Join(dir, "..")) // A folder that cannot be listed shows none.
	for _, item := range items {
		other := filepath.Join(dir, "..", item.Name())
		if _, err := os.Stat(filepath.Join(other, fixturesDir)); err == nil && Exists(other) {
			runs = append(runs, other)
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
	Either
)

// Open opens a gate's run for reading.
func Open(dir string) (*Run, error) { return Gate.Open(dir) }

// Acquire is [Kind.Acquire] for a gate's run.
func Acquire(dir string) (*Run, error) { return Gate.Acquire(dir) }

// Edit is [Kind.Edit] for a gate's run.
func Edit(dir string) (*Run, error) { return Gate.Edit(dir) }

// Open opens a run for reading.
func (k Kind) Open(dir string) (*Run, error) {
	if !Exists(dir) {
		return nil, fmt.Errorf("%s is not a run: it has no %s; give the folder that `migrate gate` printed", dir, manifestFile)
	}
	run := &Run{Dir: dir, Manifest: &schemas.Manifest{}}
	switch err := schemas.ReadFile(filepath.Join(dir, manifestFile), run.Manifest); {
	case err != nil:
		return nil, err
	case run.Manifest.AB != nil && slices.ContainsFunc(run.Manifest.Fixtures, func(f schemas.PlannedFixture) bool { return f.Test == nil }):
		return nil, fmt.Errorf("%s is not as migrate wrote it; restore it from a copy", filepath.Join(dir, manifestFile))
	case k == Gate && run.Manifest.AB != nil:
		return nil, fmt.Errorf("%s is an A/B run, which tests a rule, and this needs a gate's run; `migrate report` shows it, and `migrate ab run --out` resumes it", dir)
	case k == AB && run.Manifest.AB == nil:
		return nil, fmt.Errorf("%s is a gate's run, not an A/B run; name another folder with --out", dir)
	}
	return run, nil
}

// Acquire opens a run for writing, making its folder if need be. Only one process can hold it.
func (k Kind) Acquire(dir string) (*Run, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	items, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	ours := slices.ContainsFunc(items, func(item fs.DirEntry) bool { return item.Name() == partialDir || item.Name() == manifestFile })
	if !ours && slices.ContainsFunc(items, func(item fs.DirEntry) bool { return item.Name() != lockFile && !tree.IsLitter(item.Name()) }) {
		return nil, fmt.Errorf("%s holds other files and is not a run; name a new or empty folder", dir)
	}
	run := &Run{Dir: dir}
	if Exists(dir) { // Refuse someone else's manifest.json before touching anything.
		if _, err := k.Open(dir); err != nil {
			return nil, err
		}
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	if held, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, fmt.Errorf("%s is being written by another migrate process; wait for it, or use another --out", dir)
	}
	if Exists(dir) {
		run, err = k.Open(dir)
	}
	if err == nil {
		err = run.storeAbandoned()
	}
	if err == nil {
		err = errors.Join(os.Chmod(dir, 0o700), run.clearPartial())
	}
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	run.lock = lock
	return run, nil
}

// Edit opens an existing run for writing.
func (k Kind) Edit(dir string) (*Run, error) {
	if _, err := k.Open(dir); err != nil {
		return nil, err
	}
	return k.Acquire(dir)
}

// Release lets another process write the run.
func (r *Run) Release() {
	if r.Manifest != nil {
		_ = os.Remove(r.path(partialDir)) // It stays if it holds anything for the next writer to clear.
	}
	_ = r.lock.Unlock()
}

func (r *Run) path(parts ...string) string { return filepath.Join(r.Dir, filepath.Join(parts...)) }

// clearPartial removes what a killed writer left. The folder itself stays, since it marks a run that has no manifest yet.
func (r *Run) clearPartial() error {
	if err := os.MkdirAll(r.path(partialDir), 0o700); err != nil {
		return err
	}
	items, err := os.ReadDir(r.path(partialDir))
	for _, item := range items {
		err = errors.Join(err, tree.Remove(r.path(partialDir, item.Name())))
	}
	return err
}

// SaveManifest replaces the manifest in one step.
func (r *Run) SaveManifest(manifest *schemas.Manifest) error {
	if err := WriteDocument(r.path(manifestFile), manifest); err != nil {
		return err
	}
	r.Manifest = manifest
	return nil
}

// Input is a fixture as a run keeps it, with the tree that its trials start from.
type Input struct {
	Fixture   *schemas.Fixture
	Before    tree.Tree
	BeforeDir string
}

// SaveInput stores a fixture, so that the run can be graded and shown without its suite.
func (r *Run) SaveInput(fixture *schemas.Fixture, before tree.Tree) error {
	dir := r.path(fixturesDir, fixture.ID)
	if err := tree.Remove(dir); err != nil {
		return err
	}
	if err := before.Write(filepath.Join(dir, "before")); err != nil {
		return err
	}
	return WriteDocument(filepath.Join(dir, "fixture.json"), fixture)
}

// SaveTreated stores the tree that a saved fixture's trials start from when they have the rule.
func (r *Run) SaveTreated(id string, before tree.Tree) error {
	return before.Write(r.path(fixturesDir, id, "treated"))
}

// Input reads a stored fixture.
func (r *Run) Input(id string) (Input, error) { return r.InputOf(id, schemas.Arm{}) }

// InputOf is Input with one arm's own before-state.
func (r *Run) InputOf(id string, arm schemas.Arm) (Input, error) {
	input := Input{Fixture: &schemas.Fixture{}, BeforeDir: r.path(fixturesDir, id, "before")}
	if arm.Treated {
		input.BeforeDir = r.path(fixturesDir, id, "treated")
	}
	err := schemas.ReadFile(r.path(fixturesDir, id, "fixture.json"), input.Fixture)
	if err == nil {
		input.Before, err = tree.Read(tree.Dir(input.BeforeDir))
	}
	return input, err
}

// WriteDocument writes a file whole or not at all.
func WriteDocument(path string, doc schemas.Document) error {
	data, err := schemas.Encode(doc)
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

// syncTree makes the files and folders under dir survive a loss of power.
func syncTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, item fs.DirEntry, err error) error {
		if err != nil || !item.IsDir() && !item.Type().IsRegular() {
			return err
		}
		return syncOne(path)
	})
}

func syncOne(path string) error {
	if runtime.GOOS == "windows" { // It cannot flush what was opened for reading.
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
