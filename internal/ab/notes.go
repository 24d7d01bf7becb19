package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// demoNotice is in every format of the demo's report.
const demoNotice = "Demo: a script plays the model. This run says nothing about any model or rule."

func (r *report) notice(format string, args ...any) {
	r.Notices = append(r.Notices, fmt.Sprintf(format, args...))
}

func (r *report) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// addNotices says what a reader must know before trusting the verdict.
func (r *report) addNotices(citationLabels string) {
	if r.Demo {
		r.notice(demoNotice)
	}
	if r.manifest.Repeats == 1 {
		r.notice("One trial on each side shows only that the test runs. It measures nothing.")
	}
	if slices.ContainsFunc(r.Rules, func(rule schemas.RuleResult) bool { return rule.ModelLabelled }) {
		r.notice("Results marked model-labelled were decided by the verifier %s, and checked by no person.", r.AB.Verifier)
	}
	for _, departure := range r.manifest.Departures.Notices() {
		r.notice("%s", departure)
	}
	if citationLabels != "" {
		r.notice("%s", citationLabels)
	}
	for _, fixture := range r.manifest.Fixtures {
		if fixture.Test.Series > 1 {
			r.notice("The criteria of %s were changed after results existed. "+
				"This is series %d, and cannot be compared with an earlier one.", fixture.ID, fixture.Test.Series)
		}
	}
	for _, amendment := range r.manifest.Amendments {
		switch amendment.Kind {
		case schemas.Extended:
			r.notice("This run was extended after it began (%s). "+
				"Extending until a result pleases makes it less sure than it looks.", amendment.Detail)
		case schemas.AliasDeclared:
			r.notice("%s", gate.AliasNotice(amendment))
		}
	}
}

func (r *report) addNotes() {
	r.noteVotes()
	r.noteEndings()
	r.noteMishaps()
	r.noteTokenCap()
	if slices.ContainsFunc(r.Trials, func(trial *schemas.Trial) bool { return len(trial.Unasked) > 0 }) {
		r.note("The fixtures' `questions` were not asked, in either arm. Only a gate asks them.")
	}
	if r.Settings.Sandbox == adapter.NoSandbox && !r.Demo {
		r.note("No sandbox was in force, so a baseline agent could have read the rule.")
	}
	if len(r.manifest.LeftOut) > 0 {
		r.note("The vault's MCP servers were left out of both arms: %s.", strings.Join(r.manifest.LeftOut, ", "))
	}
	r.note("Spent: %s.", spending(r.Usage))
}

func (r *report) noteVotes() {
	var asked, unanimous int
	for _, trial := range r.Trials {
		for _, check := range trial.Checks {
			if check.Votes <= 1 {
				continue
			}
			asked++
			if check.Agreed == check.Votes {
				unanimous++
			}
		}
	}
	if asked > 0 {
		r.note("The verifier's %d votes were unanimous on %d of %d answers.", r.AB.Votes, unanimous, asked)
	}
}

// noteEndings keeps the arms apart, since the model is expected to fall short without the rule.
func (r *report) noteEndings() {
	endings := map[schemas.Ending]int{}
	fellShort := 0
	for _, trial := range r.Trials {
		switch {
		case trial.Fixture == controlID:
		case trial.IsBaseline() && trial.Status == schemas.Fail:
			fellShort++
		case !trial.IsBaseline() && trial.Ending != "":
			endings[trial.Ending]++
		}
	}
	if len(endings) > 0 {
		r.note("With the rule, the agent's trials ended: %d complete, %d partial, %d failed, %d aborted.",
			endings[schemas.Complete], endings[schemas.Partial], endings[schemas.Failed], endings[schemas.Aborted])
	}
	if fellShort > 0 {
		r.note("Without the rule, the model missed a check in %s. A test looks for that, and it is no fault in the run.",
			phrase.Count(fellShort, "trial"))
	}
}

// endedEarly reports whether the model refused, or overflowed its context.
func endedEarly(trial *schemas.Trial) bool {
	return trial.StatusOf(schemas.EarlyEndKey) == schemas.Fail
}

func (r *report) noteMishaps() {
	var early, retried int
	for _, trial := range r.Trials {
		if endedEarly(trial) {
			early++
		}
		retried += trial.FailedAttempts
	}
	if early > 0 {
		r.note("Trials that failed because the model refused or overflowed its context: %d.", early)
	}
	if retried > 0 {
		r.note("Attempts that ended unscored and were made again: %d.", retried)
	}
}

func (r *report) noteTokenCap() {
	// The cap is for both arms of a repeat together.
	type repeat struct {
		fixture, model string
		number         int
	}
	spent := map[repeat]int{}
	for _, trial := range r.Trials {
		key := repeat{fixture: trial.Fixture, model: r.manifest.Model(trial.Arm), number: trial.Repeat}
		for _, call := range trial.Calls {
			if call.Tokens != nil {
				spent[key] += call.Tokens.Total()
			}
		}
	}
	over := 0
	for _, tokens := range spent {
		if tokens > r.AB.TokenCap {
			over++
		}
	}
	if over > 0 {
		r.note("Repeats that went over the token cap, since the server counted more than was estimated or allowed: %d.",
			over)
	}
}
