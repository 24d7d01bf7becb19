package run

import (
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

// pastSpending is what each earlier scored trial spent, by model: that of its arm, and that of its verifier.
type pastSpending struct {
	byAgent, byVerifier map[string][]schemas.Usage
}

// readPastSpending takes no prices from a run that cannot be read, which is no reason to stop.
func readPastSpending(dirs []string, harness string) pastSpending {
	past := pastSpending{byAgent: map[string][]schemas.Usage{}, byVerifier: map[string][]schemas.Usage{}}
	seen := map[int64]bool{} // A merged or reused trial is in several runs.
	for _, dir := range dirs {
		run, err := store.Open(dir)
		if err != nil || run.Manifest.Settings.Harness != harness {
			continue
		}
		trials, _ := run.Trials()
		for _, trial := range trials {
			finished := trial.Finished.UnixNano()
			if !isScored(trial) || seen[finished] {
				continue
			}
			seen[finished] = true
			model := run.Manifest.Model(trial.Arm)
			past.byAgent[model] = append(past.byAgent[model], trial.Usage)
			if asked := trial.Verification; asked != nil {
				past.byVerifier[asked.Model] = append(past.byVerifier[asked.Model], asked.Usage)
			}
		}
	}
	return past
}

// estimate scales each mean, over the past trials that measured it, to a number of new ones.
func estimate(arm schemas.Arm, trials int, past []schemas.Usage) report.Estimate {
	e := report.Estimate{Arm: arm, Trials: trials, Basis: len(past)}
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
