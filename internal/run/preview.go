package run

import (
	"context"
	"fmt"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

// Few real agents pass every time, and at this rate chance has its full effect.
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
			trial.Checks = append(trial.Checks, schemas.Check{Name: "required_validations", Status: schemas.Pass})
		}
		if len(fixture.Expected.Citations) > 0 {
			trial.Checks = append(trial.Checks, schemas.Check{Name: "citations", Status: schemas.Pass})
		}
		if len(fixture.Corrections) > 0 {
			trial.CorrectionTurns = new(0)
		}
		trials[fixture.ID] = trial
	}
	return trials
}

// pastTrials finds the scored trials of a model. A run that cannot be read gives no prices, and is no reason to stop.
func pastTrials(dirs []string, harness, model string) []*schemas.Trial {
	var found []*schemas.Trial
	seen := map[int64]bool{} // A merged or reused trial is in several runs.
	for _, dir := range dirs {
		run, err := store.Open(dir)
		if err != nil || run.Manifest.Settings.Harness != harness {
			continue
		}
		trials, _ := run.Trials()
		for _, trial := range trials {
			finished := trial.Finished.UnixNano()
			if isScored(trial) && run.Manifest.Model(trial.Arm) == model && !seen[finished] {
				seen[finished] = true
				found = append(found, trial)
			}
		}
	}
	return found
}

// estimate scales each mean, over the past trials that measured it, to an arm's open slots.
func estimate(arm schemas.Arm, open []schemas.Slot, past []*schemas.Trial) report.Estimate {
	e := report.Estimate{Arm: arm, Basis: len(past)}
	for _, slot := range open {
		if slot.Arm == arm.Name {
			e.Trials++
		}
	}
	var costs, seconds, allTokens, outputTokens []float64
	for _, trial := range past {
		if trial.CostUSD != nil {
			costs = append(costs, *trial.CostUSD)
		}
		if trial.ElapsedSeconds != nil {
			seconds = append(seconds, *trial.ElapsedSeconds)
		}
		if trial.Tokens != nil {
			allTokens = append(allTokens, float64(trial.Tokens.Total()))
			outputTokens = append(outputTokens, float64(trial.Tokens.Output))
		}
	}
	scaled := func(values []float64) float64 { return stats.Sum(values) / float64(len(values)) * float64(e.Trials) }
	if len(costs) > 0 {
		e.Usage.CostUSD = new(scaled(costs))
	}
	if len(seconds) > 0 {
		e.Usage.ElapsedSeconds = new(scaled(seconds))
	}
	if len(allTokens) > 0 {
		output := scaled(outputTokens)
		e.Usage.Tokens = &schemas.Tokens{Input: int(scaled(allTokens) - output), Output: int(output)}
	}
	return e
}
