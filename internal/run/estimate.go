package run

import (
	"math"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

// pastSpending is what each earlier scored trial spent, by model: that of its arm, and that of its verifier.
type pastSpending struct {
	byAgent, byVerifier map[ArmSpec][]schemas.Usage
}

// agentOf is what an arm's price is looked up by.
func agentOf(manifest *schemas.Manifest, name string) ArmSpec {
	agent := specOf(manifest.Arm(name))
	agent.Harness = manifest.SettingsOf(name).Harness
	agent.Effort = "" // A trial at another effort is a better guide than none.
	return agent
}

func verifierOf(manifest *schemas.Manifest) ArmSpec {
	return ArmSpec{Model: manifest.Verifier, OwnSettings: OwnSettings{Harness: manifest.Settings.Harness}}
}

// readPastSpending takes no prices from a run that cannot be read, which is no reason to stop.
func readPastSpending(dirs []string) pastSpending {
	past := pastSpending{byAgent: map[ArmSpec][]schemas.Usage{}, byVerifier: map[ArmSpec][]schemas.Usage{}}
	seen := map[int64]bool{} // A merged or reused trial is in several runs.
	for _, dir := range dirs {
		run, err := store.Open(dir)
		if err != nil {
			run, err = store.Tryout.Open(dir)
		}
		if err != nil {
			continue
		}
		trials, _ := run.Trials()
		for _, trial := range trials {
			finished := trial.Finished.UnixNano()
			if !isScored(trial) || seen[finished] {
				continue
			}
			seen[finished] = true
			agent := agentOf(run.Manifest, trial.Arm)
			past.byAgent[agent] = append(past.byAgent[agent], trial.Usage)
			if asked := trial.Verification; asked != nil {
				verifier := verifierOf(run.Manifest)
				past.byVerifier[verifier] = append(past.byVerifier[verifier], asked.Usage)
			}
		}
	}
	return past
}

// likelyTrials says how many more each arm is likely to run, given the means of simulated gates.
// Only in a whole run of rounds can that differ from what is due now.
func likelyTrials(manifest *schemas.Manifest, done []*schemas.Trial, simulated gate.Odds) map[string]int {
	likely := countByArm(pending(manifest, done))
	if manifest.Rounds == nil || isPart(manifest) || len(likely) == 0 {
		return likely
	}
	all := countByArm(runnable(manifest, nil))
	left := countByArm(runnable(manifest, done))
	means := map[string]float64{schemas.Incumbent: simulated.IncumbentTrials, schemas.Candidate: simulated.CandidateTrials}
	for arm, mean := range means {
		scored := all[arm] - left[arm]
		likely[arm] = min(left[arm], max(likely[arm], int(math.Round(mean))-scored))
	}
	return likely
}

func countByArm(slots []schemas.Slot) map[string]int {
	counts := map[string]int{}
	for _, slot := range slots {
		counts[slot.Arm]++
	}
	return counts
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
