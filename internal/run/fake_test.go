package run

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got the error %v, want one with %q", err, phrase)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantList[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func incumbent(fixture string, repeat int) schemas.Slot {
	return schemas.Slot{Fixture: fixture, Arm: schemas.Incumbent, Repeat: repeat}
}

func candidate(fixture string, repeat int) schemas.Slot {
	return schemas.Slot{Fixture: fixture, Arm: schemas.Candidate, Repeat: repeat}
}

// newManifest plans one fixture, "note".
func newManifest(repeats int) *schemas.Manifest {
	return &schemas.Manifest{
		Version:  schemas.Version,
		ID:       "run",
		Created:  time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC), // Before the clock of a synctest bubble.
		Arms:     gateArms("old", "new"),
		Repeats:  repeats,
		Suite:    schemas.Suite{Size: 1},
		Fixtures: []schemas.PlannedFixture{{ID: "note", Repeats: repeats}},
	}
}

// newRun is locked until the test ends.
func newRun(t *testing.T, manifest *schemas.Manifest) *store.Run {
	t.Helper()
	run, err := store.Gate.Acquire(filepath.Join(t.TempDir(), "run"))
	check(t, err)
	t.Cleanup(run.Release)
	check(t, run.SaveManifest(manifest))
	return run
}

// answer is what a fake attempt comes to.
type answer struct {
	trial schemas.Trial
	fault *adapter.Fault
	err   error
}

func passes() answer { return answer{trial: schemas.Trial{Status: schemas.Pass}} }
func fails() answer  { return answer{trial: schemas.Trial{Status: schemas.Fail}} }

func meets(kind adapter.FaultKind) answer {
	return answer{
		trial: schemas.Trial{Status: schemas.Error, Error: "it broke"},
		fault: &adapter.Fault{Kind: kind, Message: "it broke"},
	}
}

func (a answer) spending(dollars float64, tokens int) answer {
	a.trial.CostUSD = &dollars
	a.trial.Tokens = &schemas.Tokens{Input: tokens}
	return a
}

// inTurn gives the answers in order, and then the last one for ever.
func inTurn(answers ...answer) func(int) answer {
	return func(attempt int) answer { return answers[min(attempt, len(answers)-1)] }
}

// fakeAttempter stores trials without starting anything.
type fakeAttempter struct {
	run *store.Run
	// answer is given the number of the attempt, from 0.
	answer func(attempt int) answer

	mutex sync.Mutex
	tried []schemas.Slot
}

func (f *fakeAttempter) Attempt(_ context.Context, slot schemas.Slot, _ Retry) (*schemas.Trial, *adapter.Fault, error) {
	f.mutex.Lock()
	attempt := len(f.tried)
	f.tried = append(f.tried, slot)
	f.mutex.Unlock()

	a := f.answer(attempt)
	if a.err != nil {
		return nil, nil, a.err
	}
	a.trial.Slot = slot
	a.trial.Finished = time.Now().UTC()
	return &a.trial, a.fault, storeTrial(f.run, &a.trial)
}

func storeTrial(run *store.Run, trial *schemas.Trial) error {
	trial.Version = schemas.Version
	stage, err := run.Stage()
	if err != nil {
		return err
	}
	if err := store.WriteDocument(filepath.Join(stage, schemas.TrialFile), trial); err != nil {
		return err
	}
	trial.Folder, err = run.Commit(stage, trial)
	return err
}

// filled is what one call of [Fill] did.
type filled struct {
	tried []schemas.Slot
	// stops holds the kind of stop that the user was told of, if there was one.
	stops    []StopKind
	observed int
	messages string
	maySpend MaySpend
	err      error
}

// fillWith runs one trial at a time, unless the spec says otherwise.
func fillWith(ctx context.Context, run *store.Run, spec Spec, answer func(attempt int) answer) filled {
	var result filled
	var messages strings.Builder
	console := Console{Messages: &messages, ResumeCommand: func(dir string, kind StopKind) string {
		result.stops = append(result.stops, kind)
		return "resume " + dir
	}}
	spec.Jobs = max(spec.Jobs, 1)
	fake := &fakeAttempter{run: run, answer: answer}
	trials := Trials{Attempter: fake, Stored: func(*schemas.Trial) { result.observed++ }}
	result.maySpend, result.err = Fill(ctx, run, &spec, trials, console)
	result.tried = fake.tried
	result.messages = messages.String()
	return result
}

// want checks that the fill ended without an error, after so many attempts and with that stop, if any.
func (f filled) want(t *testing.T, attempts int, stops ...StopKind) {
	t.Helper()
	check(t, f.err)
	wantEqual(t, "attempts", len(f.tried), attempts)
	wantEqual(t, "attempts observed", f.observed, attempts)
	wantList(t, "stops", f.stops, stops...)
}

func gateArms(incumbent, candidate string) []schemas.Arm {
	return (&Spec{Incumbent: incumbent, Candidate: candidate}).arms()
}
