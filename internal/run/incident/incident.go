// Package incident keeps a note of each of a candidate's failures, beside the
// runs. An incident is closed by a fix and a passing rerun, and in no other way.
package incident

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Incident is a stored incident.
type Incident struct {
	schemas.Incident
	dir string
}

// NotePath is the Markdown note, which is the person's to edit.
func (i *Incident) NotePath() string { return filepath.Join(i.dir, i.ID+".md") }

// TracePath is the failed trial's trace.
func (i *Incident) TracePath() string { return filepath.Join(i.dir, i.Trace) }

func (i *Incident) path() string { return filepath.Join(i.dir, i.ID+".json") }

// Folder gives the folder of incidents for a run, or for a folder of runs.
func Folder(runs string) string {
	if store.Exists(runs) {
		runs = filepath.Join(runs, "..")
	}
	return filepath.Join(runs, store.IncidentsDir)
}

// Open opens an incident for a trial, if it is a failure of the candidate's that has none yet.
func Open(run *store.Run, trial *schemas.Trial) error {
	if trial.Arm != schemas.Candidate || trial.Status != schemas.Fail {
		return nil
	}
	manifest := run.Manifest
	// The id comes from the trial alone, so a trial that is merged into another run keeps its incident.
	sum := sha256.Sum256(fmt.Append(nil, trial.Slot, trial.Finished.UnixNano()))
	i := &Incident{dir: Folder(run.Dir)}
	i.ID = fmt.Sprintf("%s-%x", trial.Fixture, sum[:3])
	if _, err := os.Stat(i.path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	runDir, err := filepath.Abs(run.Dir)
	if err != nil {
		return err
	}
	i.Trace, i.Failures = "../"+filepath.Base(runDir)+"/"+trial.Folder+"/"+schemas.TraceFile, trial.Failures
	i.Fixture, _ = manifest.Fixture(trial.Fixture)
	return i.create(manifest, trial.Finished, trial.Violations, fmt.Sprintf("repeat %d of %s", trial.Repeat, doc.Code(trial.Fixture)))
}

func (i *Incident) create(manifest *schemas.Manifest, when time.Time, violations []schemas.Finding, where string) error {
	i.Version, i.Opened, i.Model, i.Demo, i.RunID = schemas.Version, when, manifest.Model(schemas.Candidate), manifest.Demo, manifest.ID
	i.ContextHash, i.AdapterHash = manifest.Context.Hash, adapterHash(manifest)
	for _, violation := range violations {
		if !slices.Contains(i.Boundaries, violation.Boundary) {
			i.Boundaries = append(i.Boundaries, violation.Boundary)
		}
	}
	if err := os.MkdirAll(i.dir, 0o700); err != nil {
		return err
	}
	if err := atomic.WriteFile(i.NotePath(), strings.NewReader(i.note(where))); err != nil {
		return err
	}
	return store.WriteDocument(i.path(), &i.Incident)
}

func adapterHash(manifest *schemas.Manifest) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(manifest.SettingsHash+manifest.Migrate)))
}

// Kind names the boundaries that were crossed, if any were.
func (i *Incident) Kind() string {
	var names []string
	for _, boundary := range i.Boundaries {
		names = append(names, string(boundary))
	}
	return cmp.Or(strings.Join(names, ", "), "failure")
}

func (i *Incident) note(where string) string {
	var note strings.Builder
	agent := "Model"
	if i.Demo {
		agent = "Script, not a model"
	}
	fmt.Fprintf(&note, "# Incident %s\n\n- %s: %s\n- Where: %s\n- Kind: %s\n- Opened: %s\n- [Trace](<%s>)\n\n## What happened\n\n",
		doc.Code(i.ID), agent, doc.Code(i.Model), where, i.Kind(),
		i.Opened.Format("2006-01-02 15:04 MST"), (&url.URL{Path: i.Trace}).EscapedPath())
	for _, failure := range i.Failures[:min(len(i.Failures), 10)] {
		fmt.Fprintf(&note, "- %s\n", doc.Code(failure))
	}
	note.WriteString("\n## Cause\n\n## Smallest fix\n\nA guard, or a change to the contract, the fixture or the adapter. A changed prompt alone is no fix.\n")
	return note.String()
}

// List reads the incidents in those folders, oldest first. A folder that does not exist has none.
func List(folders ...string) ([]*Incident, error) {
	var all []*Incident
	for _, dir := range folders {
		items, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, item := range items {
			if filepath.Ext(item.Name()) != ".json" || strings.HasPrefix(item.Name(), ".") {
				continue
			}
			i := &Incident{dir: dir}
			if err := schemas.ReadFile(filepath.Join(dir, item.Name()), &i.Incident); err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(all, func(other *Incident) bool { return other.ID == i.ID }) {
				all = append(all, i)
			}
		}
	}
	slices.SortFunc(all, func(a, b *Incident) int { return a.Opened.Compare(b.Opened) })
	return all, nil
}
