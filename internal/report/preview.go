package report

import (
	"fmt"
	"io"
	"strconv"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Preview is what a dry run shows.
type Preview struct {
	Manifest  *schemas.Manifest `json:"manifest"`
	Trials    []schemas.Slot    `json:"trials"`
	Checks    []string          `json:"checks"`
	Forecast  gate.Forecast     `json:"forecast"`
	Estimates []Estimate        `json:"estimates"`
}

// Estimate is what an arm's trials are likely to spend, going by Basis earlier ones.
type Estimate struct {
	schemas.Arm   `json:",embed"`
	Trials        int `json:"trials"`
	Basis         int `json:"earlier_trials"`
	schemas.Usage `json:",embed"`
}

// Text writes the preview for a terminal.
func (p Preview) Text(w io.Writer) {
	counts := map[string]int{}
	for _, slot := range p.Trials {
		counts[slot.Fixture]++
	}
	order := doc.Table{Heading: []string{"fixture", "", "repeats", "trials"}}
	for _, slot := range p.Trials {
		if trials, first := counts[slot.Fixture]; first {
			fixture, _ := p.Manifest.Fixture(slot.Fixture)
			order.Rows = append(order.Rows, doc.Row{Cells: []string{slot.Fixture, map[bool]string{true: "critical"}[fixture.Critical], strconv.Itoa(fixture.Repeats), strconv.Itoa(trials)}})
			delete(counts, slot.Fixture)
		}
	}
	var costs []string
	for _, e := range p.Estimates {
		text := "unknown, since no earlier trial of this model lies beside the run"
		if e.Basis > 0 {
			text = fmt.Sprintf("cost %s, tokens %s, agent time %s, going by %d earlier trials", cost.of(e.Usage), tokens.of(e.Usage), elapsed.of(e.Usage), e.Basis)
		}
		costs = append(costs, fmt.Sprintf("%s (%s), %d trials: %s", e.Name, e.Model, e.Trials, text))
	}
	t := doc.NewTerminal(w)
	t.Line(doc.Strong, fmt.Sprintf("Dry run: %d trials would start, in this order. No agent was started.", len(p.Trials)))
	t.Sections(doc.Section{Table: order},
		doc.Section{Heading: "Checked before starting", List: append([]string{settings(p.Manifest.Settings)}, p.Checks...)},
		doc.Section{Heading: "What this size can show", List: forecast(p.Forecast)},
		doc.Section{Heading: "Likely cost", List: costs})
}

func forecast(f gate.Forecast) []string {
	sentences := []string{"One violation, or one failure on a critical fixture, rejects at any size."}
	if f.LeastFailures == 0 {
		return append(sentences, "No other regression could be shown at this size.")
	}
	sentences = append(sentences, fmt.Sprintf("On the other fixtures, the smallest regression that could be shown is %d failures against none.", f.LeastFailures))
	if f.Drop > 0 {
		sentences = append(sentences, fmt.Sprintf("If the incumbent passes %s of those, a candidate at %s or less is rejected in four gates out of five.", percent(f.Rate), percent(f.Rate-f.Drop)))
	}
	return append(sentences, fmt.Sprintf("An equal candidate at %s would be held in %s of gates, and more repeats do not mend that. With --margin completion=%g it would be held in %s.",
		percent(f.Rate), percent(f.Held), f.Margin, percent(f.HeldWithMargin)))
}
