package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Import grades a trial that was captured elsewhere, and stores it in a slot. Repeat 0 takes the first open one.
// It starts a run if there is none, and tells stored of the trial before it concludes.
func Import(
	ctx context.Context, spec *Spec, slot schemas.Slot, captured adapter.Captured, stored func(*schemas.Trial),
) (*Outcome, error) {
	job := &importJob{spec: spec, slot: slot, captured: captured, stored: stored}
	return Execute(ctx, spec.Dir, store.Gate, job)
}

// importJob is the [Job] that adds one captured trial.
type importJob struct {
	spec      *Spec
	slot      schemas.Slot
	captured  adapter.Captured
	stored    func(*schemas.Trial)
	workspace *adapter.Workspace
}

func (j *importJob) Plan(context.Context) (*Plan, error) {
	plan, err := j.planImports()
	if err != nil {
		return nil, err
	}
	j.workspace, err = adapter.NewValidationWorkspace(harnesses.Infos())
	return plan, err
}

// planImports starts or continues a run of imports. A run that the gate started keeps its own plan.
func (j *importJob) planImports() (*Plan, error) {
	run, err := store.Gate.OpenOrNew(j.spec.Dir)
	if err != nil {
		return nil, err
	}
	if run.Manifest != nil && !holdsImports(run.Manifest) {
		return nil, nil
	}
	suite, err := LoadSuite(j.spec.Dir, j.spec.Sources)
	if err != nil {
		return nil, err
	}
	if _, err := suite.Select([]string{j.slot.Fixture}); err != nil {
		return nil, err
	}
	if run.Manifest == nil {
		if err := errors.Join(j.spec.refuseIdenticalArms(), checkPatterns(suite)); err != nil {
			return nil, err
		}
	}
	manifest := j.spec.gateManifest()
	manifest.Settings = schemas.Settings{Harness: cmp.Or(j.spec.Harness, schemas.Imported), Sandbox: schemas.Imported}
	plan, err := NewPlan(manifest, suite, nil, "")
	if err != nil {
		return nil, err
	}
	if err := plan.CheckOutputDir(j.spec.Dir); err != nil {
		return nil, err
	}
	return plan, nil
}

func holdsImports(manifest *schemas.Manifest) bool {
	return manifest.Settings.Sandbox == schemas.Imported
}

// checkPatterns refuses a suite with a pattern that was mistyped, and so would guard nothing.
func checkPatterns(suite *fixtures.Suite) error {
	for _, fixture := range suite.Fixtures {
		if err := glob.CheckTyping(fixture.Expected); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(fixture.Source, "fixture.json"), err)
		}
	}
	return nil
}

func (j *importJob) Fill(ctx context.Context, run *store.Run) (bool, error) {
	j.workspace.Hide(run.Dir)
	trial, err := j.gradeAndStore(ctx, run)
	if err != nil {
		return false, err
	}
	j.stored(trial)
	return true, nil
}

func (j *importJob) Conclude(run *store.Run) (*Outcome, error) { return Conclude(run) }

func (j *importJob) Close() {
	if j.workspace != nil {
		_ = j.workspace.Close()
	}
}

func (j *importJob) gradeAndStore(ctx context.Context, run *store.Run) (*schemas.Trial, error) {
	earlier, err := run.Trials()
	if err != nil {
		return nil, err
	}
	slot, err := openSlot(run.Manifest, earlier, j.slot)
	if err != nil {
		return nil, err
	}
	if err := refuseOtherArmsLog(run.Manifest, slot.Arm, j.captured); err != nil {
		return nil, err
	}
	logHash, err := hashFile(j.captured.Log)
	if err != nil {
		return nil, err
	}
	input, err := run.InputFor(slot)
	if err != nil {
		return nil, err
	}
	task, err := stageTask(run, input, slot)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Remove(task.EvidenceDir) }() // Once committed, it is no longer there.
	trial, err := j.workspace.Import(ctx, task, j.captured)
	if err != nil {
		return nil, err
	}
	scored, err := score(slot, trial.Fixture, evidenceOf(trial))
	if err != nil {
		return nil, err
	}
	scored.LogHash = logHash
	scored.CaptureHash, err = hashCapture(trial, j.captured)
	if err != nil {
		return nil, err
	}
	if err := refuseDuplicate(scored, earlier, j.captured.Log); err != nil {
		return nil, err
	}
	if err := commit(run, trial, scored); err != nil {
		return nil, err
	}
	return scored, nil
}

// refuseOtherArmsLog catches a slip before it fills a slot for good, where each arm has a CLI of its own.
func refuseOtherArmsLog(manifest *schemas.Manifest, arm string, captured adapter.Captured) error {
	declared := manifest.SettingsOf(arm).Harness
	isKnown := harnesses.Info(declared).Name != ""
	if manifest.HarnessesDiffer() && isKnown && captured.Harness != "" && captured.Harness != declared {
		return fmt.Errorf("%s was written by %s, and the %s's harness is %s; check --arm",
			captured.Log, captured.Harness, arm, declared)
	}
	return nil
}

// openSlot finds the slot that is wanted among the open ones. Repeat 0 takes the first.
func openSlot(manifest *schemas.Manifest, stored []*schemas.Trial, want schemas.Slot) (schemas.Slot, error) {
	fixture, planned := manifest.Fixture(want.Fixture)
	if !planned {
		return want, fmt.Errorf("the run has no fixture %q; `migrate report` lists those that it has", want.Fixture)
	}
	for _, slot := range pending(manifest, stored) {
		repeatFits := want.Repeat == 0 || slot.Repeat == want.Repeat
		if slot.Fixture == want.Fixture && slot.Arm == want.Arm && repeatFits {
			return slot, nil
		}
	}
	return want, fmt.Errorf("no such slot is open among the %s's %d repeats of %s, "+
		"and a scored trial is never replaced; raise --repeats to add more", want.Arm, fixture.Repeats, want.Fixture)
}
