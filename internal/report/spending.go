package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// An expense is something that trials spend. Its value is its name in a report.
type expense string

const (
	elapsed expense = "time"
	tokens  expense = "tokens"
	cost    expense = "cost"
)

var expenses = []expense{elapsed, tokens, cost}

func (e expense) amount(usage schemas.Usage) (amount float64, measured bool) {
	switch {
	case e == elapsed && usage.ElapsedSeconds != nil:
		return *usage.ElapsedSeconds, true
	case e == tokens && usage.Tokens != nil:
		return float64(usage.Tokens.Total()), true
	case e == cost && usage.CostUSD != nil:
		return *usage.CostUSD, true
	default:
		return 0, false
	}
}

func (e expense) isMeasured(usage schemas.Usage) bool {
	_, measured := e.amount(usage)
	return measured
}

// isPartial reports whether a trial's figure lacks part of what it spent.
func (e expense) isPartial(trial *schemas.Trial) bool {
	return (e == tokens && trial.Unmetered.Tokens) || (e == cost && trial.Unmetered.Cost)
}

func (e expense) text(usage schemas.Usage) string {
	amount, measured := e.amount(usage)
	switch {
	case !measured:
		return notMeasured
	case e == elapsed:
		return duration(amount)
	case e == tokens:
		return withCommas(amount)
	default:
		return fmt.Sprintf("$%.2f", amount)
	}
}

func duration(seconds float64) string {
	if seconds < 10 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

func withCommas(count float64) string {
	digits := fmt.Sprintf("%.0f", count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// describeUsage names what was measured.
func describeUsage(usage schemas.Usage) string {
	var parts []string
	for _, e := range expenses {
		if e.isMeasured(usage) {
			parts = append(parts, string(e)+" "+e.text(usage))
		}
	}
	if len(parts) == 0 {
		return "spending " + notMeasured
	}
	return strings.Join(parts, ", ")
}

// describeMetered says so if the figures lack part of what was spent.
func describeMetered(usage schemas.Usage, unmetered schemas.Unmetered) string {
	lacksCost := unmetered.Cost && cost.isMeasured(usage)
	lacksTokens := unmetered.Tokens && tokens.isMeasured(usage)
	if lacksCost || lacksTokens {
		return describeUsage(usage) + ", or more"
	}
	return describeUsage(usage)
}

// aboutOtherSpending says what neither arm spent, in sentences to follow the caption of the arms' spending.
func aboutOtherSpending(r *schemas.Result) string {
	return aboutVerifier(r) + aboutDrafting(r.Drafting)
}

func aboutDrafting(drafting *schemas.Drafting) string {
	if drafting == nil {
		return ""
	}
	return " Drafting and tryouts came before the run (" + describeMetered(drafting.Usage, drafting.Unmetered) +
		"), and are in neither arm's total."
}

// A total is an expense over each arm's trials.
type total struct {
	Name string
	byArm[armTotal]
}

type armTotal struct {
	Text string
	// Bar is a width against the larger of the two totals. It is empty unless both were measured.
	Bar string
}

func totals(r *schemas.Result) []total {
	trials := trialsByArm(r)
	var all []total
	for _, e := range expenses {
		t := total{Name: string(e)}
		t.Incumbent.Text = e.totalText(r.Incumbent, trials.Incumbent)
		t.Candidate.Text = e.totalText(r.Candidate, trials.Candidate)

		incumbent, hasIncumbent := e.amount(r.Incumbent.Usage)
		candidate, hasCandidate := e.amount(r.Candidate.Usage)
		larger := max(incumbent, candidate)
		if hasIncumbent && hasCandidate && larger > 0 {
			t.Incumbent.Bar = ofWidth(incumbent / larger)
			t.Candidate.Bar = ofWidth(candidate / larger)
		}
		all = append(all, t)
	}
	return all
}

// totalText says so if a total lacks some of the trials planned, since it would pass for a saving.
func (e expense) totalText(arm schemas.ArmResult, trials []*schemas.Trial) string {
	lacking := arm.Planned
	for _, trial := range trials {
		if e.isMeasured(trial.Usage) && !e.isPartial(trial) {
			lacking--
		}
	}
	text := e.text(arm.Usage)
	if lacking > 0 && e.isMeasured(arm.Usage) {
		text += ", lacks " + phrase.Count(lacking, "trial")
	}
	return text
}
