package ab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/ab/answer"
	"github.com/vaultgate/migrate/schemas"
)

// A test that is extended gets at least this many repeats, so that one odd trial no longer hides a clear effect.
const leastExtendedRepeats = 6

const resumeCommand = "migrate ab run --out " + schemas.RunPlaceholder

// testedRules leaves out the control, which tests the run and is no rule of the user's.
func (r *report) testedRules() []schemas.RuleResult {
	isControl := func(rule schemas.RuleResult) bool { return rule.Kind == schemas.ControlTest }
	return slices.DeleteFunc(slices.Clone(r.Rules), isControl)
}

// giveAnswer words the first lines of the report, once the verdict is known.
func (r *report) giveAnswer() {
	rules := r.testedRules()
	models := len(r.manifest.ABModels())
	r.answer = answer.Answer{Subject: "the rule", Verdict: r.verdict}
	if len(rules) > models {
		r.answer.Subject = "the rules"
	}
	for _, rule := range rules {
		name := rule.Rule
		if models > 1 {
			name += " on " + rule.Model
		}
		r.answer.Results = append(r.answer.Results, answer.Result{Name: name, Effect: rule.Effect})
	}
	obstacle, isInTheWay := r.firstObstacle()
	if len(rules) == 1 && (rules[0].Effect != schemas.NotClear || !isInTheWay) {
		r.answer.Details = append(r.answer.Details, r.explain(rules[0]))
	}
	r.Next = r.nextForEffect()
	if isInTheWay {
		r.answer.Details = append(r.answer.Details, obstacle.text)
		r.Next = obstacle.next
	}
	r.Answer = r.answer.String()
}

// firstObstacle finds what stands in the way of a pass, other than a rule's own effect.
func (r *report) firstObstacle() (obstacle reason, found bool) {
	for _, candidate := range r.reasons[r.verdict] {
		if candidate.next.Advice != "" {
			return candidate, true
		}
	}
	return reason{}, false
}

// explain says in a sentence, with no figures, what one rule did.
func (r *report) explain(rule schemas.RuleResult) string {
	harmed, isHarmed := harmedFixture(rule)
	changed := changedChecks(rule)
	switch {
	case r.flaws[rule.Model] != 0:
		return "The trials with the rule and without it cannot be compared."
	case !fullyScored(rule.Comparison):
		return "Some trials have no score."
	case rule.Label == schemas.InverseDelta:
		return "The model did worse with the rule than without it."
	case isHarmed:
		return fmt.Sprintf("On the prompt %s, the model did worse with the rule than without it.", harmed.ID)
	case rule.Effect == schemas.Helped:
		return "The model did better with the rule than without it."
	case rule.Effect == schemas.NotClear:
		return "There were too few trials to tell an effect from chance."
	case len(changed) > 0:
		return "The overall result was the same, but the rule changed these checks: " + strings.Join(changed, ", ") + "."
	case rule.Baseline.Passed == rule.Baseline.Of:
		return "In these trials the model passed every check without the rule."
	case rule.Treatment.Passed == 0:
		return "In these trials the model did not pass, even with the rule."
	}
	return "In these trials the model did as well without the rule as with it."
}

// nextForEffect is the step to take when nothing is wrong with the run itself.
func (r *report) nextForEffect() schemas.Next {
	subject := r.answer.Subject
	if r.answer.IsMixed() {
		subject = "whatever " + string(r.answer.Worst())
	}
	switch r.answer.Worst() {
	case schemas.MadeWorse:
		return schemas.Next{Advice: "Do not use " + subject + ". Read the samples, change the wording, and test again."}
	case schemas.NoDifference:
		if r.passedUnaided() {
			return schemas.Next{Advice: "Test " + subject + " on a harder prompt. On these, the model needed no help."}
		}
		return schemas.Next{Advice: "Read the samples, reword " + subject + " to be more direct, and test again."}
	case schemas.NotClear:
		return r.moreRepeats()
	}
	if r.Demo {
		return schemas.Next{
			Advice:  "Write a rule of your own in a file, and test it on a model.",
			Command: "migrate ab run --rule FILE --fixture cited-wiki-query --harness claude --model MODEL",
		}
	}
	return schemas.Next{Advice: "Keep " + subject + " in your agent's instructions."}
}

// passedUnaided reports whether the model passed everything without each rule that made no difference.
func (r *report) passedUnaided() bool {
	return !slices.ContainsFunc(r.Rules, func(rule schemas.RuleResult) bool {
		return rule.Effect == schemas.NoDifference && rule.Baseline.Passed < rule.Baseline.Of
	})
}

func (r *report) moreRepeats() schemas.Next {
	repeats := max(leastExtendedRepeats, 2*r.manifest.Repeats)
	return schemas.Next{
		Advice:  "Run more trials. Those that are finished are kept.",
		Command: fmt.Sprintf("%s --repeats %d", resumeCommand, repeats),
	}
}
