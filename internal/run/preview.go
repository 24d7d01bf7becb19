package run

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// PreviewGate says what a gate would run, what that could show and its likely cost. It writes nothing.
func PreviewGate(ctx context.Context, spec *Spec, console Console) (report.Preview, error) {
	job := &gateJob{spec: spec, console: console}
	defer job.Close()
	return job.preview(ctx)
}

// PreviewSeveral is PreviewGate for the candidates of the gate in dir.
func PreviewSeveral(ctx context.Context, dir string, specs []*Spec, console Console) (report.Previews, error) {
	jobs, err := newRivalJobs(dir, specs, console)
	if err != nil {
		return report.Previews{}, err
	}
	defer jobs.close()
	var previews []report.Preview
	for _, job := range jobs {
		preview, err := job.preview(ctx)
		if err != nil {
			return report.Previews{}, err
		}
		previews = append(previews, preview)
	}
	return report.NewPreviews(previews), nil
}

func (j *gateJob) preview(ctx context.Context) (report.Preview, error) {
	plan, err := j.examine(ctx)
	if err != nil {
		return report.Preview{}, explainFullDisk(err)
	}
	var selected []*schemas.Fixture
	for _, fixture := range plan.Fixtures {
		selected = append(selected, &fixture.Fixture)
	}
	done := slices.Concat(j.stored, j.reusable)
	preview := report.Preview{
		Manifest: j.manifest,
		Forecast: gate.Foresee(j.manifest, selected),
		Checks:   j.checksMade(),
	}
	if len(j.open) > 0 {
		preview.Trials = runnable(j.manifest, done)
	}
	likely := likelyTrials(j.manifest, done, preview.Forecast.Likely())
	preview.LikelyTrials = likely[schemas.Incumbent] + likely[schemas.Candidate]
	past := readPastSpending(slices.Concat(j.spec.runsBeside(), j.spec.earlierRuns(), j.spec.Tryouts))
	for _, arm := range j.manifest.Arms {
		spent := past.byAgent[agentOf(j.manifest, arm.Name)]
		preview.Estimates = append(preview.Estimates, estimate(arm, likely[arm.Name], spent))
	}
	asking := j.countWithQuestions(preview.Trials)
	if model := j.manifest.Verifier; model != "" {
		verifier := schemas.Arm{Name: schemas.VerifierRole, Model: model}
		preview.Verifier = new(estimate(verifier, asking, past.byVerifier[verifierOf(j.manifest)]))
	} else if asking > 0 {
		preview.Checks = append(preview.Checks,
			"there is NO --verifier, so the questions of "+phrase.Count(asking, "trial")+" would not be asked")
	}
	return preview, nil
}

// runsBeside lists the runs that lie beside this one, or would once it and the folder of its rivals are made.
func (s *Spec) runsBeside() []string {
	if s.hasRivals {
		return store.Beside(filepath.Dir(s.Dir))
	}
	return store.Beside(s.Dir)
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
		"every fixture loads, none contradicts itself, and each validation starts",
		"the inputs match whatever is stored, and " + phrase.Count(len(j.reusable), "trial") + " can be reused",
	}
	return append(checks, j.workspaces.credentialChecks()...)
}
