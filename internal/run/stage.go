package run

import (
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// stageTask makes a folder for a slot's evidence, and describes the trial that will fill it.
func stageTask(run *store.Run, input store.Input, slot schemas.Slot) (adapter.Task, error) {
	stage, err := run.Stage()
	if err != nil {
		return adapter.Task{}, err
	}
	// Where the arms' CLIs differ, the run's context has a copy of the contract that one of them lacks.
	isAbsent := func(name string) bool { return input.Before[name].Kind == tree.Absent }
	return adapter.Task{
		Fixture:     input.Fixture,
		Model:       run.Manifest.Model(slot.Arm),
		Repeat:      slot.Repeat,
		Before:      input.Before,
		BeforeDir:   input.BeforeDir,
		Context:     slices.DeleteFunc(slices.Clone(run.Manifest.Context.Files), isAbsent),
		EvidenceDir: stage,
	}, nil
}

// commit completes a scored trial, and moves it with its evidence from the stage into its slot.
func commit(run *store.Run, trial *adapter.Trial, scored *schemas.Trial) error {
	scored.Finished = time.Now().UTC()
	for _, change := range trial.Trace.Capture.Changes {
		if slices.Contains(trial.Context, change.Path) {
			scored.ChangedContext = append(scored.ChangedContext, change.Path)
		}
	}
	if err := trial.Save(schemas.TraceFile, &trial.Trace); err != nil {
		return err
	}
	if err := saveGrade(trial, scored); err != nil {
		return err
	}
	var err error
	scored.Folder, err = run.Commit(trial.EvidenceDir, scored)
	return err
}

// saveGrade keeps a verifier's answers in a file of their own, since they are evidence and no part of the grade.
func saveGrade(trial *adapter.Trial, scored *schemas.Trial) error {
	verification := scored.Verification
	if verification != nil {
		if err := trial.Save(schemas.AnswersFile, verification); err != nil {
			return err
		}
	}
	scored.Verification = nil
	err := trial.Save(schemas.TrialFile, scored)
	scored.Verification = verification
	return err
}
