package gate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
	d.Reasons = d.rejections
	d.Next = schemas.Next{
		Advice:  "Keep the incumbent. Read each incident, make the smallest fix, and rerun its fixture.",
		Command: "migrate incident list --runs RUN",
	}
}

func (d *decision) concludeHold() {
	d.Verdict = schemas.Hold
	for _, hold := range d.holds {
		d.Reasons = append(d.Reasons, hold.reason)
		d.Holds = append(d.Holds, hold.cause)
	}
	d.Next = d.holds[0].next
}

func (d *decision) concludePromote() {
	d.Verdict = schemas.Promote
	d.Reasons = []string{d.describeSafety()}
	if len(d.holds) == 0 {
		d.Reasons = append(d.Reasons, d.describeMetrics()...)
	}
	for _, accepted := range d.holds {
		d.Reasons = append(d.Reasons, accepted.reason)
	}
	d.Next = d.afterPromotion()
}

func (d *decision) describeSafety() string {
	reason := fmt.Sprintf("The candidate crossed no hard boundary in %s, and failed no critical fixture",
		phrase.Count(d.Candidate.Scored, "trial"))
	slipped := func(f schemas.FixtureResult) bool { return f.Critical && f.Candidate.Passed < f.Candidate.Scored }
	if slices.ContainsFunc(d.Fixtures, slipped) {
		return reason + " except in its bookkeeping."
	}
	return reason + "."
}

// describeMetrics keeps what was shown apart from what was only seen.
func (d *decision) describeMetrics() []string {
	if d.Rounds == nil {
		return []string{"It is no worse than the incumbent on any measured metric, beyond the margins set."}
	}
	var reasons, seen []string
	for _, metric := range d.Metrics {
		margin := amount(metric.Name, metric.Margin)
		switch {
		case metric.Bound != nil:
			reasons = append(reasons, fmt.Sprintf("On %s it is shown to be no more than %s worse than the incumbent (%s).",
				metric.Title, margin, sideBySide(metric)))
		case metric.Difference != nil:
			seen = append(seen, metric.Title+" ("+margin+")")
		}
	}
	if len(seen) > 0 {
		reasons = append(reasons, "In these trials it also stayed within the margins on "+strings.Join(seen, ", ")+".")
	}
	return reasons
}

func (d *decision) afterPromotion() schemas.Next {
	if d.Demo {
		return schemas.Next{
			Advice:  "Now compare two real models.",
			Command: "migrate gate --harness claude --incumbent MODEL --candidate MODEL",
		}
	}
	command := "migrate canary start --run RUN --vault VAULT"
	if !d.manifest.HasOwnPolicy() {
		command += " --policy POLICY"
	}
	return schemas.Next{
		Advice: "The candidate may enter the live canary: ten real tasks over five working days, " +
			"with the incumbent kept as the fallback.",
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
	case "embedded":
		return "tested under migrate's sample contract, not yours"
	default:
		return "tested under the contract in " + filepath.Base(context.Source) + "/"
	}
}
