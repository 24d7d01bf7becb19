// Package incident keeps a note of each of a candidate's failures, beside the runs.
// An incident is closed by a fix and a passing rerun. It is withdrawn if a person rules its cause away.
//
// It grades nothing and runs nothing. What an open incident holds up is for its callers to say.
package incident

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/textfile"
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

func (i *Incident) save() error { return store.WriteDocument(i.path(), &i.Incident) }

// Kind names the boundaries that were crossed, if any were.
func (i *Incident) Kind() string {
	var names []string
	for _, boundary := range i.Boundaries {
		names = append(names, string(boundary))
	}
	return cmp.Or(strings.Join(names, ", "), "failure")
}

// IsAbout reports whether the incident is about a run's candidate. A demo's script is not the model of the same name.
func (i *Incident) IsAbout(run *schemas.Manifest) bool {
	return i.Model == run.Model(schemas.Candidate) && i.Demo == run.Demo
}

// Folder gives the folder of incidents for a run, or for a folder of runs.
func Folder(runs string) string {
	if store.Exists(runs) || store.HoldsCandidates(runs) {
		runs = store.Home(runs)
	}
	return filepath.Join(runs, store.IncidentsDir)
}

// Open opens an incident for a trial, if it is a failure of the candidate's that has none yet.
// It withdraws that of a trial which failed only by a verifier's "no", once a person has overruled that.
func Open(run *store.Run, trial *schemas.Trial) error {
	if trial.Arm != schemas.Candidate {
		return nil
	}
	i := &Incident{dir: Folder(run.Dir)}
	i.ID = idOf(trial)
	if slices.ContainsFunc(trial.Reviews, schemas.Review.Overrules) {
		if err := i.followOverruling(trial.Status == schemas.Fail); err != nil {
			return err
		}
	}
	if trial.Status != schemas.Fail {
		return nil
	}
	if _, err := os.Stat(i.path()); !errors.Is(err, fs.ErrNotExist) {
		return err // It is nil if the incident is there already.
	}
	runDir, err := filepath.Abs(run.Dir)
	if err != nil {
		return err
	}
	fromHome, err := filepath.Rel(store.Home(runDir), runDir)
	if err != nil {
		return err
	}
	i.Trace = path.Join("..", filepath.ToSlash(fromHome), trial.Folder, schemas.TraceFile)
	i.Failures = trial.Failures
	i.Fixture = fixtureToRerun(run.Manifest, trial)
	where := fmt.Sprintf("repeat %d of %s", trial.Repeat, doc.Code(trial.Fixture))
	return i.create(run.Manifest, trial.Finished, trial.Violations, where)
}

// fixtureToRerun has the repeats that a rerun must pass. A slip in bookkeeping is no critical failure.
func fixtureToRerun(run *schemas.Manifest, failed *schemas.Trial) schemas.PlannedFixture {
	fixture, _ := run.Fixture(failed.Fixture)
	if run.ByPurpose && !gate.FailsPurpose(failed) {
		fixture.Critical = false
	}
	fixture.Repeats = repeatsToPass(run, fixture)
	return fixture
}

// repeatsToPass does not ask for all that the last round could have come to.
func repeatsToPass(run *schemas.Manifest, fixture schemas.PlannedFixture) int {
	if run.Rounds == nil {
		return fixture.Repeats
	}
	return gate.RerunRepeats(fixture.LeastRepeats, fixture.Critical)
}

func (i *Incident) followOverruling(stillFails bool) error {
	err := schemas.ReadFile(i.path(), &i.Incident)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return i.withdrawUnless(stillFails)
}

// withdrawUnless withdraws an open incident whose cause no longer stands, and opens it again if that does.
func (i *Incident) withdrawUnless(stands bool) error {
	switch {
	case !stands && i.Resolution == nil:
		i.Resolution = &schemas.Resolution{Time: time.Now().UTC(), Fix: withdrawn}
		return i.save()
	case stands && i.Resolution != nil && i.Resolution.Fix == withdrawn:
		i.Resolution = nil
		return i.save()
	}
	return nil
}

// idOf goes by the trial alone, so a trial that is merged into another run keeps its incident.
func idOf(trial *schemas.Trial) string {
	sum := sha256.Sum256(fmt.Append(nil, trial.Slot, trial.Finished.UnixNano()))
	return fmt.Sprintf("%s-%x", trial.Fixture, sum[:3])
}

// create fills in what the run says of a new incident, and stores it with a first note.
func (i *Incident) create(run *schemas.Manifest, when time.Time, violations []schemas.Finding, where string) error {
	i.Version = schemas.Version
	i.Opened = when
	i.Model = run.Model(schemas.Candidate)
	i.Demo = run.Demo
	i.RunID = run.ID
	i.ContextHash = run.Context.Hash
	i.AdapterHash = adapterHash(run)
	for _, violation := range violations {
		if !slices.Contains(i.Boundaries, violation.Boundary) {
			i.Boundaries = append(i.Boundaries, violation.Boundary)
		}
	}
	if err := os.MkdirAll(i.dir, 0o700); err != nil {
		return err
	}
	if err := textfile.Replace(i.NotePath(), strings.NewReader(i.draftNote(where))); err != nil {
		return err
	}
	return i.save()
}

// adapterHash covers the candidate's settings alone, so a change to the incumbent's is no fix.
func adapterHash(run *schemas.Manifest) string {
	settingsHash := run.SettingsHash
	own := run.SettingsOf(schemas.Candidate)
	if own.Harness != run.Settings.Harness || own.Effort != run.Settings.Effort {
		data, _ := json.Marshal(own, json.Deterministic(true)) // It always encodes.
		settingsHash = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(settingsHash+run.Migrate+run.Arm(schemas.Candidate).Endpoint)))
}
