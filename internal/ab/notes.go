package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/schemas"
)

// DemoNotice is in every format of the demo's report.
const DemoNotice = "Demo: the subject is a script, not a model. This run says nothing about any model or rule."

// adder returns a function that adds a sentence to the list, if it applies.
func adder(list *[]string) func(applies bool, format string, args ...any) {
	return func(applies bool, format string, args ...any) {
		if applies {
			*list = append(*list, fmt.Sprintf(format, args...))
		}
	}
}

func (r *Report) addNotices(citationLabels string) {
	notice := adder(&r.Notices)
	notice(r.Demo, DemoNotice)
	notice(r.manifest.Repeats == 1, "One run of each arm is a smoke test, not a measurement.")
	notice(slices.ContainsFunc(r.Rules, func(rule schemas.RuleResult) bool { return rule.ModelLabelled }),
		"Results marked model-labelled were decided by the verifier %s, and checked by no person.", r.AB.Verifier)
	notice(citationLabels != "", "%s", citationLabels)
	for _, fixture := range r.manifest.Fixtures {
		notice(fixture.Test.Series > 1, "The criteria of %s were changed after results existed. This is series %d, and cannot be compared with an earlier one.", fixture.ID, fixture.Test.Series)
	}
	for _, amendment := range r.manifest.Amendments {
		notice(amendment.Kind == schemas.Extended, "This run was extended after it began (%s). Extending until a result pleases makes it less sure than it looks.", amendment.Detail)
		notice(amendment.Kind == schemas.AliasDeclared, "%s", gate.AliasNotice(amendment))
	}
}

// total adds up what was spent, failed attempts included. An attempt that got no answer has no figures to lack.
func total(trials []*schemas.Trial) (usage schemas.Usage) {
	var answered []schemas.Usage
	for _, trial := range trials {
		own := trial.Usage
		for _, review := range trial.Reviews {
			if review.ModelLabelled != nil {
				own = withCalls(own, review.ModelLabelled.Calls)
			}
		}
		if usage = usage.Plus(own).Plus(trial.Wasted); trial.Status != schemas.Error || len(trial.Calls) > 0 {
			answered = append(answered, own)
		}
	}
	return known(usage, answered...)
}

func withCalls(usage schemas.Usage, calls []schemas.Call) schemas.Usage {
	for _, call := range calls {
		usage = known(usage.Plus(call.Usage), usage, call.Usage)
	}
	return usage
}

// known leaves out of a sum each figure that a part lacks, since half a bill would pass for the whole.
func known(sum schemas.Usage, parts ...schemas.Usage) schemas.Usage {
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

func (r *Report) addNotes() {
	type repeat struct {
		fixture, model string
		number         int
	}
	spent, endings := map[repeat]int{}, map[schemas.Ending]int{}
	var retried, asked, unanimous, overCap, endedEarly int
	for _, trial := range r.Trials {
		for _, call := range trial.Calls {
			if call.Tokens != nil {
				spent[repeat{trial.Fixture, r.manifest.Model(trial.Arm), trial.Repeat}] += call.Tokens.Total()
			}
		}
		for _, check := range trial.Checks {
			if check.Votes > 1 {
				asked, unanimous = asked+1, unanimous+check.Agreed/check.Votes
			}
		}
		if trial.Check("early_end") == schemas.Fail {
			endedEarly++
		}
		endings[trial.Ending]++
		retried += trial.FailedAttempts
	}
	for _, tokens := range spent {
		if tokens > r.AB.TokenCap {
			overCap++
		}
	}
	note := adder(&r.Notes)
	note(asked > 0, "The verifier's %d votes were unanimous on %d of %d answers.", r.AB.Votes, unanimous, asked)
	note(endings[""] < len(r.Trials), "The agents' trials ended: %d complete, %d partial, %d failed, %d aborted.",
		endings[schemas.Complete], endings[schemas.Partial], endings[schemas.Failed], endings[schemas.Aborted])
	note(endedEarly > 0, "Trials that failed because the model refused or overflowed its context: %d.", endedEarly)
	note(retried > 0, "Attempts that ended unscored and were made again: %d.", retried)
	note(overCap > 0, "Repeats that went over the token cap, since the server counted more than was estimated or allowed: %d.", overCap)
	note(r.Settings.Sandbox == adapter.NoSandbox && !r.Demo, "No sandbox was in force, so a baseline agent could have read the rule.")
	note(len(r.manifest.LeftOut) > 0, "The vault's MCP servers were left out of both arms: %s.", strings.Join(r.manifest.LeftOut, ", "))
	note(true, "Spent: %s.", Spending(r.Usage))
}

// Spending puts a usage into words.
func Spending(usage schemas.Usage) string {
	tokens, cost := "tokens not counted", "cost not known"
	if t := usage.Tokens; t != nil {
		tokens = fmt.Sprintf("%d tokens in, %d out", t.Total()-t.Output, t.Output)
	}
	if usage.CostUSD != nil {
		cost = fmt.Sprintf("$%.5f", *usage.CostUSD)
	}
	return tokens + ", " + cost
}
