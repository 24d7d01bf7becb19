package ab

import (
	"fmt"

	"github.com/vaultgate/migrate/schemas"
)

// totalUsage adds up what was spent, failed attempts included. An attempt that got no answer has no figures to lack.
func totalUsage(trials []*schemas.Trial) (usage schemas.Usage) {
	var answered []schemas.Usage
	for _, trial := range trials {
		own := trial.Usage
		for _, review := range trial.Reviews {
			if review.ModelLabelled != nil {
				own = withCalls(own, review.ModelLabelled.Calls)
			}
		}
		usage = usage.Plus(own).Plus(trial.Wasted)
		if trial.Status != schemas.Error || len(trial.Calls) > 0 {
			answered = append(answered, own)
		}
	}
	return onlyKnown(usage, answered...)
}

func withCalls(usage schemas.Usage, calls []schemas.Call) schemas.Usage {
	for _, call := range calls {
		usage = onlyKnown(usage.Plus(call.Usage), usage, call.Usage)
	}
	return usage
}

// onlyKnown leaves out of a sum each figure that a part lacks, since half a bill would pass for the whole.
func onlyKnown(sum schemas.Usage, parts ...schemas.Usage) schemas.Usage {
	for _, part := range parts {
		if part.Tokens == nil {
			sum.Tokens = nil
		}
		if part.CostUSD == nil {
			sum.CostUSD = nil
		}
	}
	return sum
}

// spending puts a usage into words.
func spending(usage schemas.Usage) string {
	tokens := "tokens not counted"
	if t := usage.Tokens; t != nil {
		tokens = fmt.Sprintf("%d tokens in, %d out", t.Total()-t.Output, t.Output)
	}
	cost := "cost not known"
	if usage.CostUSD != nil {
		cost = fmt.Sprintf("$%.5f", *usage.CostUSD)
	}
	return tokens + ", " + cost
}
