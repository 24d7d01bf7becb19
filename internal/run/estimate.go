package run

import (
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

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
		e.CostUSD = new(scaled(costs))
	}
	if len(seconds) > 0 {
		e.ElapsedSeconds = new(scaled(seconds))
	}
	if len(allTokens) > 0 {
		output := scaled(outputTokens)
		e.Tokens = &schemas.Tokens{Input: int(scaled(allTokens) - output), Output: int(output)}
	}
	return e
}
