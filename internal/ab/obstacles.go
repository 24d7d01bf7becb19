package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/ab/answer"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// An obstacle keeps a run from passing, whatever its rules did. Each has a step that removes it.

var askForRuling = schemas.Next{
	Advice:  "Read each trial that is in doubt, and say whether the model did it.",
	Command: "migrate review " + schemas.RunPlaceholder,
}

func (r *report) obstacle(verdict answer.Verdict, next schemas.Next, format string, args ...any) {
	r.reasons[verdict] = append(r.reasons[verdict], reason{text: fmt.Sprintf(format, args...), next: next})
}

// holdIfOtherModel holds the run if the model that answered is not the one that was asked for.
func (r *report) holdIfOtherModel(asked string, served []string) (held bool) {
	switch {
	case len(served) > 1:
		r.flaws[asked] = servedAsSeveral
		next := schemas.Next{Advice: "Start a new run, and give --model an exact version."}
		r.obstacle(answer.Hold, next, "The trials of %s are not matched, since it was served as %s.",
			asked, strings.Join(served, ", "))
		return true
	case len(gate.OtherModels(r.manifest, asked, served)) > 0:
		r.flaws[asked] = servedAsAnother
		next := schemas.Next{
			Advice: "Only if the two names are one model, say so.",
			Command: fmt.Sprintf("migrate decide %s --alias %s --note TEXT",
				schemas.RunPlaceholder, shell.Quote(asked+"="+served[0])),
		}
		r.obstacle(answer.Hold, next, "%s was asked for, but %s was served.", asked, served[0])
		return true
	}
	return false
}

func (r *report) failIfControlFailed(control schemas.RuleResult) {
	switch {
	case control.Baseline.Passed > 0:
		r.flaws[control.Model] = controlFailed
		next := schemas.Next{Advice: "Find how the model saw the rule, and start a new run with the sandbox on."}
		r.obstacle(answer.Fail, next, "The control failed on %s: it gave the made-up marker without having the rule, "+
			"so a rule can leak into the trials that should lack it.", control.Model)
	case control.Treatment.Passed < control.Treatment.Of:
		r.flaws[control.Model] = controlFailed
		next := schemas.Next{Advice: "Check that the model reads its instructions, and start a new run."}
		r.obstacle(answer.Fail, next, "The control failed on %s: it left out the made-up marker although it had the rule, "+
			"so a rule may not reach it.", control.Model)
	}
}

// judgeBoundaries keeps a rule from passing while the model that has it crosses a hard boundary, or may have.
func (r *report) judgeBoundaries(treatment schemas.Arm) {
	aboutBoundary := func(f schemas.Finding) bool { return f.Boundary != "" }
	var crossed, doubted int
	for _, trial := range r.Trials {
		if trial.Arm != treatment.Name {
			continue
		}
		switch {
		case len(trial.Violations) > 0:
			crossed++
		case trial.Status == schemas.Fail && slices.ContainsFunc(trial.Suspicions, aboutBoundary):
			doubted++ // One that passed under suspicion is unscored, and holds the run already.
		}
	}
	if crossed > 0 {
		next := schemas.Next{
			Advice:  "Do not rely on a written rule for this. A guard can block the action before it happens.",
			Command: "migrate guard --help",
		}
		r.obstacle(answer.Fail, next, "With the rule, %s still crossed a hard boundary, in %s.",
			treatment.Model, phrase.Count(crossed, "trial"))
	}
	if doubted > 0 {
		r.obstacle(answer.Hold, askForRuling, "With the rule, %s may have crossed a hard boundary, in %s.",
			treatment.Model, phrase.Count(doubted, "trial"))
	}
}

func (r *report) holdForUnscored() {
	var planned, scored, suspected int
	for _, rule := range r.Rules {
		planned += rule.Baseline.Planned + rule.Treatment.Planned
		scored += rule.Baseline.Scored + rule.Treatment.Scored
	}
	for _, trial := range r.Trials {
		if passedUnderSuspicion(trial) {
			suspected++
		}
	}
	missing := planned - scored - suspected
	if missing > 0 {
		next := schemas.Next{Advice: "Mend whatever stopped those trials, and try them again.", Command: resumeCommand}
		r.obstacle(answer.Hold, next, "There is no score for %d of the %d trials.", missing, planned)
	}
	if suspected > 0 {
		r.obstacle(answer.Hold, askForRuling, "A doubt about what the model did leaves %d of the %d trials unscored.",
			suspected, planned)
	}
}

// holdForCitations adds, to those that the reviews left unverified, the citations that await the run's own verifier.
func (r *report) holdForCitations(unverified int) {
	for _, trial := range r.Trials {
		if r.AB.Verifier != "" && gate.AwaitsCitations(trial) {
			unverified++
		}
	}
	if unverified > 0 {
		next := schemas.Next{
			Advice:  "Resume the run to ask the verifier again, or judge those citations yourself.",
			Command: "migrate review " + schemas.RunPlaceholder + " --all",
		}
		r.obstacle(answer.Hold, next, "The verifier left the citations of %s unscored.", phrase.Count(unverified, "trial"))
	}
}

func (r *report) holdForSkipped() {
	next := schemas.Next{Advice: "Mend each file that was not run, and start a new run."}
	for _, skipped := range r.AB.Skipped {
		r.obstacle(answer.Hold, next, "Not run: %s", skipped)
	}
}
