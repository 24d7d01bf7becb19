package run

import (
	"context"
	"fmt"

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
	past := readPastSpending(append(store.Beside(spec.Dir), spec.Reuse), job.manifest.Settings.Harness)
	for _, arm := range job.manifest.Arms {
		trials := job.countOpen(func(slot schemas.Slot) bool { return slot.Arm == arm.Name })
		preview.Estimates = append(preview.Estimates, estimate(arm, trials, past.byAgent[arm.Model]))
	}
	asking := job.countWithQuestions()
	if model := job.manifest.Verifier; model != "" {
		verifier := schemas.Arm{Name: schemas.VerifierRole, Model: model}
		preview.Verifier = new(estimate(verifier, asking, past.byVerifier[model]))
	} else if asking > 0 {
		preview.Checks = append(preview.Checks,
			fmt.Sprintf("there is NO --verifier, so the questions of %d trials would not be asked", asking))
	}
	return preview, nil
}

func (j *gateJob) countOpen(condition func(schemas.Slot) bool) int {
	count := 0
	for _, slot := range j.open {
		if condition(slot) {
			count++
		}
	}
	return count
}

// countWithQuestions counts the open slots whose fixture has questions, of its own or from the policy.
func (j *gateJob) countWithQuestions() int {
	hasQuestions := map[string]bool{}
	for _, fixture := range j.plan.Fixtures {
		hasQuestions[fixture.ID] = len(fixture.Expected.Questions)+len(fixture.Policy.Questions) > 0
	}
	return j.countOpen(func(slot schemas.Slot) bool { return hasQuestions[slot.Fixture] })
}

func (j *gateJob) checksMade() []string {
	checks := []string{
		fmt.Sprintf("all %d fixtures load, none contradicts itself, and each validation starts", len(j.plan.Fixtures)),
		fmt.Sprintf("the inputs match whatever is stored, and %d trials can be reused", len(j.reusable)),
	}
	return append(checks, j.workspaces.credentialChecks()...)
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
