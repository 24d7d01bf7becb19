package runner

import (
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Few real agents pass every time, and at this rate chance has its full say.
const assumedRate = 0.9

// Preview says what running those slots would show and cost. Earlier are the runs to take prices from.
func (p *Plan) Preview(manifest *schemas.Manifest, slots []schemas.Slot, earlier []string) report.Preview {
	templates := map[string]schemas.Trial{}
	for _, fixture := range p.Fixtures {
		var template schemas.Trial
		if len(fixture.Expected.RequiredValidations) > 0 {
			template.Checks = append(template.Checks, schemas.Check{Name: "required_validations", Status: schemas.Pass})
		}
		if len(fixture.Expected.Citations) > 0 {
			template.Checks = append(template.Checks, schemas.Check{Name: "citations", Status: schemas.Pass})
		}
		if len(fixture.Corrections) > 0 {
			template.CorrectionTurns = new(0)
		}
		templates[fixture.ID] = template
	}
	preview := report.Preview{Manifest: manifest, Trials: slots, Forecast: gate.Foresee(manifest, templates, assumedRate)}
	for _, arm := range manifest.Arms {
		estimate := report.Estimate{Arm: arm}
		for _, slot := range slots {
			if slot.Arm == arm.Name {
				estimate.Trials++
			}
		}
		estimate.Basis, estimate.Usage = price(pastTrials(earlier, manifest.Settings.Harness, arm.Model), estimate.Trials)
		preview.Estimates = append(preview.Estimates, estimate)
	}
	return preview
}

// pastTrials finds the scored trials of a model. A run that cannot be read gives no prices, and is no reason to stop.
func pastTrials(dirs []string, harness, model string) []*schemas.Trial {
	var found []*schemas.Trial
	seen := map[int64]bool{}
	for _, dir := range dirs {
		run, err := store.Open(dir)
		if err != nil || run.Manifest.Settings.Harness != harness {
			continue
		}
		trials, _ := run.Trials()
		for _, trial := range trials {
			if when := trial.Finished.UnixNano(); trial.Status != schemas.Error && run.Manifest.Model(trial.Arm) == model && !seen[when] {
				found, seen[when] = append(found, trial), true
			}
		}
	}
	return found
}

// price scales each mean, over the trials that measured it, to so many trials.
func price(past []*schemas.Trial, trials int) (basis int, usage schemas.Usage) {
	scaled := func(value func(*schemas.Trial) *float64) *float64 {
		total, measured := 0.0, 0.0
		for _, trial := range past {
			if v := value(trial); v != nil {
				total, measured = total+*v, measured+1
			}
		}
		if measured == 0 {
			return nil
		}
		return new(total / measured * float64(trials))
	}
	usage.CostUSD = scaled(func(t *schemas.Trial) *float64 { return t.CostUSD })
	usage.ElapsedSeconds = scaled(func(t *schemas.Trial) *float64 { return t.ElapsedSeconds })
	part := func(count func(*schemas.Tokens) int) *float64 {
		return scaled(func(t *schemas.Trial) *float64 {
			if t.Tokens == nil {
				return nil
			}
			return new(float64(count(t.Tokens)))
		})
	}
	if total, output := part(func(t *schemas.Tokens) int { return t.Total() }), part(func(t *schemas.Tokens) int { return t.Output }); total != nil {
		usage.Tokens = &schemas.Tokens{Input: int(*total - *output), Output: int(*output)}
	}
	return len(past), usage
}
