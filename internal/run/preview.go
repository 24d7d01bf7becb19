package run

import (
	"context"
	"fmt"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// assumedRate is the pass rate behind a forecast. Few real agents pass every time, and a rate of 1 would hide chance.
const assumedRate = 0.9

// PreviewGate says what a gate would run, what that could show and its likely cost. It writes nothing.
func PreviewGate(ctx context.Context, spec *Spec, console Console) (report.Preview, error) {
	job := &gateJob{spec: spec, console: console}
	defer job.Close()
	plan, err := job.Plan(ctx)
	if err != nil {
		return report.Preview{}, explainFullDisk(err)
	}
	preview := report.Preview{
		Manifest: job.manifest,
		Trials:   job.open,
		Forecast: gate.Foresee(job.manifest, passingTrials(plan.Fixtures), assumedRate),
		Checks:   job.checksMade(),
	}
	earlier := append(store.Beside(spec.Dir), spec.Reuse)
	for _, arm := range job.manifest.Arms {
		past := pastTrials(earlier, job.manifest.Settings.Harness, arm.Model)
		preview.Estimates = append(preview.Estimates, estimate(arm, job.open, past))
	}
	return preview, nil
}

func (j *gateJob) checksMade() []string {
	checks := []string{
		fmt.Sprintf("all %d fixtures load, none contradicts itself, and each validation starts", len(j.plan.Fixtures)),
		fmt.Sprintf("the inputs match whatever is stored, and %d trials can be reused", len(j.reusable)),
	}
	if !IsRemote(j.workspace.Harness) {
		return checks
	}
	name := adapter.Credential(j.workspace.Harness)
	if name == "" {
		return append(checks, "NO credential was found")
	}
	return append(checks, "a credential is present ("+name+"); it and the models' names are first tried by the run")
}

// passingTrials shows, for each fixture's id, which metrics its trials would measure.
func passingTrials(selected []*fixtures.Fixture) map[string]schemas.Trial {
	trials := map[string]schemas.Trial{}
	for _, fixture := range selected {
		var trial schemas.Trial
		if len(fixture.Expected.RequiredValidations) > 0 {
			trial.Checks = append(trial.Checks, passed(schemas.RequiredValidationsKey))
		}
		if len(fixture.Expected.Citations) > 0 {
			trial.Checks = append(trial.Checks, passed(schemas.CitationsKey))
		}
		if len(fixture.Corrections) > 0 {
			trial.CorrectionTurns = new(0)
		}
		trials[fixture.ID] = trial
	}
	return trials
}

func passed(key schemas.CheckKey) schemas.Check {
	return schemas.Check{Name: string(key), Status: schemas.Pass}
}
