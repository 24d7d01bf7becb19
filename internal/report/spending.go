package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// An expense is something that trials spend. Its amount is nil where it was not measured.
type expense struct {
	name   string
	amount func(schemas.Usage) *float64
	format func(float64) string
	// partial says that an amount lacks part of what was spent.
	partial func(schemas.Unmetered) bool
}

var (
	elapsed = expense{"time", func(u schemas.Usage) *float64 { return u.ElapsedSeconds }, duration, func(schemas.Unmetered) bool { return false }}
	tokens  = expense{"tokens", func(u schemas.Usage) *float64 {
		if u.Tokens == nil {
			return nil
		}
		return new(float64(u.Tokens.Total()))
	}, thousands, func(u schemas.Unmetered) bool { return u.Tokens }}
	cost     = expense{"cost", func(u schemas.Usage) *float64 { return u.CostUSD }, dollars, func(u schemas.Unmetered) bool { return u.Cost }}
	expenses = []expense{elapsed, tokens, cost}
)

func dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

func duration(seconds float64) string {
	if seconds < 10 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return time.Duration(seconds * float64(time.Second)).Round(time.Second).String()
}

func thousands(count float64) string {
	digits := fmt.Sprintf("%.0f", count)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func (e expense) of(usage schemas.Usage) string {
	if amount := e.amount(usage); amount != nil {
		return e.format(*amount)
	}
	return notMeasured
}

// spent names what was measured.
func spent(usage schemas.Usage) string {
	var parts []string
	for _, e := range expenses {
		if e.amount(usage) != nil {
			parts = append(parts, e.name+" "+e.of(usage))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "spending "+notMeasured)
}

// A total is an expense over each arm's trials. Bars compares the two, if both were measured.
type total struct {
	Name        string
	Texts, Bars [2]string
}

// totals says so if one lacks some of the trials planned, since it would pass for a saving.
func totals(r *schemas.Result) (all []total) {
	for _, e := range expenses {
		t := total{Name: e.name}
		measured := sumByArm(r, func(t *schemas.Trial) int {
			if e.amount(t.Usage) == nil || e.partial(t.Unmetered) {
				return 0
			}
			return 1
		})
		for side, arm := range []schemas.ArmResult{r.Incumbent, r.Candidate} {
			t.Texts[side] = e.of(arm.Usage)
			if lacking := arm.Planned - measured[side]; lacking > 0 && e.amount(arm.Usage) != nil {
				t.Texts[side] += ", lacks " + phrase.Count(lacking, "trial")
			}
		}
		if a, b := e.amount(r.Incumbent.Usage), e.amount(r.Candidate.Usage); a != nil && b != nil && max(*a, *b) > 0 {
			t.Bars = [2]string{position(*a / max(*a, *b)), position(*b / max(*a, *b))}
		}
		all = append(all, t)
	}
	return all
}
