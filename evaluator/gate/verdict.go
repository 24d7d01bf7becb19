package gate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

func (d *decision) conclude() {
	d.Scope = d.scope()
	switch {
	case len(d.rejections) > 0:
		d.concludeReject()
	case len(d.holds) > 0 && !d.holdsAreAccepted():
		d.concludeHold()
	default:
		d.concludePromote()
	}
}

func (d *decision) concludeReject() {
	d.Verdict = schemas.Reject
	for _, rejection := range d.rejections {
		d.addReason(rejection.reason)
	}
	d.Next = schemas.Next{
		Advice: "Keep using " + d.oldName() + ". To give " + d.newName() + " another chance, " +
			"read what it did, fix the cause, and test it again.",
		Command: "migrate incident list --runs RUN",
	}
}

// concludeHold takes the next step from the first hold. Each later one's reason ends with its own advice,
// except a doubt's, which cannot be accepted while another kind of hold stands.
func (d *decision) concludeHold() {
	d.Verdict = schemas.Hold
	d.Next = d.holds[0].next
	given := []string{d.Next.Advice}
	for _, hold := range d.holds {
		if hold.cause.Kind != schemas.MetricInDoubt && !slices.Contains(given, hold.next.Advice) {
			hold.text += " " + hold.next.Advice
			given = append(given, hold.next.Advice)
		}
		d.addReason(hold.reason)
		d.Holds = append(d.Holds, hold.cause)
	}
}

func (d *decision) concludePromote() {
	d.Verdict = schemas.Promote
	d.addReason(reason{text: d.describeSafety()})
	if len(d.holds) == 0 {
		for _, text := range d.describeMetrics() {
			d.addReason(reason{text: text})
		}
	}
	for _, accepted := range d.holds {
		d.addReason(accepted.reason)
	}
	d.Next = d.afterPromotion()
}

func (d *decision) describeSafety() string {
	text := fmt.Sprintf("%s crossed no hard boundary in %s, and failed no critical task",
		d.newName(), phrase.Count(d.Candidate.Scored, "trial"))
	slipped := func(f schemas.FixtureResult) bool { return f.Critical && f.Candidate.Passed < f.Candidate.Scored }
	if slices.ContainsFunc(d.Fixtures, slipped) {
		return text + " except in its bookkeeping."
	}
	return text + "."
}

// describeMetrics keeps what was shown apart from what was only seen.
func (d *decision) describeMetrics() []string {
	if d.Rounds == nil {
		return []string{"In these trials it did as well as " + d.oldName() + " on all that was measured, " +
			"or fell short by no more than you allow."}
	}
	var texts, seen []string
	for _, metric := range d.Metrics {
		switch {
		case metric.Bound != nil:
			texts = append(texts, fmt.Sprintf("%s. That is enough to trust that it fails at most %.4g more in 100.",
				d.sideBySide(metric), 100*metric.Margin))
		case metric.Difference != nil:
			seen = append(seen, metric.Title)
		}
	}
	if len(seen) > 0 {
		texts = append(texts, "In these trials it also did well enough on: "+strings.Join(seen, ", ")+".")
	}
	return texts
}

func (d *decision) afterPromotion() schemas.Next {
	if d.Demo {
		return schemas.Next{
			Advice:  "This was a demo. Now compare two real models, under your own vault's rules.",
			Command: "migrate gate --vault VAULT --harness claude --incumbent OLD --candidate NEW",
		}
	}
	command := "migrate canary start --run RUN --vault VAULT"
	if !d.manifest.HasOwnPolicy() {
		command += " --policy POLICY"
	}
	return schemas.Next{
		Advice: "Start the canary: give " + d.newName() + " ten real tasks over five working days, " +
			"and keep " + d.oldName() + " to fall back on.",
		Command: command,
	}
}

// scope says how much the verdict covers.
func (d *decision) scope() string {
	measured := 0
	for _, metric := range d.Metrics {
		if metric.Difference != nil {
			measured++
		}
	}
	return fmt.Sprintf("%d of %d metrics measured; %s", measured, len(d.Metrics), contractTested(d.manifest.Context))
}

func contractTested(context schemas.Context) string {
	switch context.Source {
	case "":
		return "tested with no context, so only a contract inside the fixtures applied"
	case fixtures.EmbeddedName:
		return "tested under migrate's sample contract, not yours"
	default:
		return "tested under the contract in " + filepath.Base(context.Source) + "/"
	}
}
