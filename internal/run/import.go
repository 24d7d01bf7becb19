package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Import grades a trial that was captured elsewhere, and stores it in a slot. Repeat 0 takes the first open one.
func Import(ctx context.Context, run *store.Run, bench *adapter.Bench, slot schemas.Slot, captured adapter.Captured) (*schemas.Trial, error) {
	stored, err := run.Trials()
	if err != nil {
		return nil, err
	}
	if slot, err = openSlot(run.Manifest, stored, slot); err != nil {
		return nil, err
	}
	logHash, err := hashFile(captured.Log)
	if err != nil {
		return nil, err
	}
	input, err := run.Input(slot.Fixture)
	if err != nil {
		return nil, err
	}
	task, err := newTask(run, input, slot)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Remove(task.EvidenceDir) }()
	trial, err := bench.Import(ctx, task, captured)
	if err != nil {
		return nil, err
	}
	graded, err := grade(trial)
	if err != nil {
		return nil, err
	}
	scored := graded.Trial(slot, &trial.Trace)
	scored.LogHash = logHash
	if scored.CaptureHash, err = hashCapture(trial, captured); err != nil {
		return nil, err
	}
	if err := refuseRepeat(scored, stored, captured.Log); err != nil {
		return nil, err
	}
	return scored, commit(run, trial, scored)
}

func refuseRepeat(trial *schemas.Trial, stored []*schemas.Trial, log string) error {
	i := slices.IndexFunc(stored, func(other *schemas.Trial) bool {
		same := other.CaptureHash == trial.CaptureHash || trial.LogHash != "" && other.LogHash == trial.LogHash
		return same && other.Status != schemas.Error
	})
	switch {
	case i < 0:
		return nil
	case log != "":
		return fmt.Errorf("%s is already in the run, as %s; a trial never stands in for another", log, stored[i].Folder)
	}
	return fmt.Errorf("this trace and result are already in the run, as %s; a trial never stands in for another.\n"+
		"If the task was really done again, give its own log, or its own elapsed_seconds in the trace", stored[i].Folder)
}

// hashCapture identifies what was captured, however its file was saved since.
// A log shows a conversation. A trace alone is known by all that it says, with the result.
func hashCapture(trial *adapter.Trial, captured adapter.Captured) (string, error) {
	if captured.Log == "" {
		return hashOf([]string{trial.Fixture.ID, captured.ClaimsJSON, trial.Trace.ResultRef}), nil
	}
	parts := append([]string{trial.Session()}, trial.Trace.ServedModels...)
	for step, err := range trial.Transcript().Steps() {
		switch {
		case err != nil:
			return "", err
		case trial.Session() == "": // Only its times and outputs can tell it from another that did the same.
			parts = append(parts, step.Call(), step.Output, step.Start.String())
		case step.Kind == schemas.MessageStep:
			parts = append(parts, step.Output)
		case step.Kind != schemas.PromptStep && step.Kind != schemas.LogStep: // A CLI's stream lacks those, and its log has them.
			parts = append(parts, step.Call())
		}
	}
	return hashOf(parts), nil
}

func openSlot(manifest *schemas.Manifest, stored []*schemas.Trial, want schemas.Slot) (schemas.Slot, error) {
	fixture, planned := manifest.Fixture(want.Fixture)
	if !planned {
		return want, fmt.Errorf("the run has no fixture %q; `migrate report` lists those that it has", want.Fixture)
	}
	for _, slot := range Pending(manifest, stored) {
		if slot.Fixture == want.Fixture && slot.Arm == want.Arm && (want.Repeat == 0 || slot.Repeat == want.Repeat) {
			return slot, nil
		}
	}
	return want, fmt.Errorf("no such slot is open among the %s's %d repeats of %s, and a scored trial is never replaced; raise --repeats to add more",
		want.Arm, fixture.Repeats, want.Fixture)
}

func hashFile(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
