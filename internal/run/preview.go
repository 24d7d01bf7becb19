package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// PreviewGate says what a gate would run, what that could show and its likely cost. It writes nothing.
func PreviewGate(ctx context.Context, spec *Spec, console Console) (report.Preview, error) {
	job := &gateJob{spec: spec, console: console}
	defer job.Close()
	plan, err := job.Plan(ctx)
	if err != nil {
		return report.Preview{}, explainFullDisk(err)
	}
	var selected []*schemas.Fixture
	for _, fixture := range plan.Fixtures {
		selected = append(selected, &fixture.Fixture)
	}
	done := slices.Concat(job.stored, job.reusable)
	preview := report.Preview{
		Manifest: job.manifest,
		Forecast: gate.Foresee(job.manifest, selected),
		Checks:   job.checksMade(),
	}
	if len(job.open) > 0 {
		preview.Trials = runnable(job.manifest, done)
	}
	likely := likelyTrials(job.manifest, done, preview.Forecast.Likely())
	preview.LikelyTrials = likely[schemas.Incumbent] + likely[schemas.Candidate]
	past := readPastSpending(append(store.Beside(spec.Dir), spec.Reuse), job.manifest.Settings.Harness)
	for _, arm := range job.manifest.Arms {
		preview.Estimates = append(preview.Estimates, estimate(arm, likely[arm.Name], past.byAgent[arm.Model]))
	}
	asking := job.countWithQuestions(preview.Trials)
	if model := job.manifest.Verifier; model != "" {
		verifier := schemas.Arm{Name: schemas.VerifierRole, Model: model}
		preview.Verifier = new(estimate(verifier, asking, past.byVerifier[model]))
	} else if asking > 0 {
		preview.Checks = append(preview.Checks,
			fmt.Sprintf("there is NO --verifier, so the questions of %d trials would not be asked", asking))
	}
	return preview, nil
}

// countWithQuestions counts the slots whose fixture has questions, of its own or from the policy.
func (j *gateJob) countWithQuestions(slots []schemas.Slot) int {
	hasQuestions := map[string]bool{}
	for _, fixture := range j.plan.Fixtures {
		hasQuestions[fixture.ID] = len(fixture.Expected.Questions)+len(fixture.Policy.Questions) > 0
	}
	count := 0
	for _, slot := range slots {
		if hasQuestions[slot.Fixture] {
			count++
		}
	}
	return count
}

func (j *gateJob) checksMade() []string {
	checks := []string{
		fmt.Sprintf("all %d fixtures load, none contradicts itself, and each validation starts", len(j.plan.Fixtures)),
		fmt.Sprintf("the inputs match whatever is stored, and %d trials can be reused", len(j.reusable)),
	}
	return append(checks, j.workspaces.credentialChecks()...)
}
