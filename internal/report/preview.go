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
	// Verifier is nil without one. Its Trials are those that have questions, each of which may need a call.
	Verifier *Estimate `json:"verifier,omitzero"`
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
	checks := append([]string{describeSettings(p.Manifest.Settings)}, p.Checks...)
	var costs []string
	for _, estimate := range p.Estimates {
		costs = append(costs, describeEstimate(estimate))
	}
	if p.Verifier != nil {
		costs = append(costs, describeVerifierEstimate(*p.Verifier))
	}
	t := doc.NewTerminal(w)
	t.Line(doc.Strong, fmt.Sprintf("Dry run: %d trials would start, in this order. No agent was started.", len(p.Trials)))
	t.Sections(
		doc.Section{Table: p.orderTable()},
		doc.Section{Heading: "Checked before starting", List: checks},
		doc.Section{Heading: "What this size can show", List: describeForecast(p.Forecast)},
		doc.Section{Heading: "Likely cost", List: costs},
	)
}

// orderTable lists the fixtures in the order of their first trials.
func (p Preview) orderTable() doc.Table {
	var order []string
	trials := map[string]int{}
	for _, slot := range p.Trials {
		if trials[slot.Fixture] == 0 {
			order = append(order, slot.Fixture)
		}
		trials[slot.Fixture]++
	}
	table := doc.Table{Heading: []string{"fixture", "", "repeats", "trials"}}
	for _, id := range order {
		fixture, _ := p.Manifest.Fixture(id)
		critical := ""
		if fixture.Critical {
			critical = "critical"
		}
		cells := []string{id, critical, strconv.Itoa(fixture.Repeats), strconv.Itoa(trials[id])}
		table.Rows = append(table.Rows, doc.Row{Cells: cells})
	}
	return table
}

func describeEstimate(e Estimate) string {
	arm := fmt.Sprintf("%s (%s), %d trials", e.Name, e.Model, e.Trials)
	if e.Basis == 0 {
		return arm + ": unknown, since no earlier trial of this model lies beside the run"
	}
	return fmt.Sprintf("%s: cost %s, tokens %s, agent time %s, going by %d earlier trials",
		arm, cost.text(e.Usage), tokens.text(e.Usage), elapsed.text(e.Usage), e.Basis)
}

func describeVerifierEstimate(e Estimate) string {
	calls := fmt.Sprintf("verifier (%s), a call for each of up to %d trials", e.Model, e.Trials)
	if e.Basis == 0 {
		return calls + ": unknown, since no earlier answer of this model lies beside the run"
	}
	return fmt.Sprintf("%s: cost %s, tokens %s, going by %d earlier trials",
		calls, cost.text(e.Usage), tokens.text(e.Usage), e.Basis)
}

func describeForecast(f gate.Forecast) []string {
	const (
		smallest = "On the other fixtures, the smallest regression that could be shown is %d failures against none."
		detected = "If the incumbent passes %s of those, a candidate at %s or less is rejected in four gates out of five."
		held     = "An equal candidate at %s would be held in %s of gates, and more repeats do not mend that. " +
			"With --margin completion=%g it would be held in %s."
	)
	sentences := []string{"One violation, or one failure on a critical fixture, rejects at any size."}
	if f.LeastFailures == 0 {
		return append(sentences, "No other regression could be shown at this size.")
	}
	sentences = append(sentences, fmt.Sprintf(smallest, f.LeastFailures))
	if f.Drop > 0 {
		sentences = append(sentences, fmt.Sprintf(detected, percent(f.Rate), percent(f.Rate-f.Drop)))
	}
	return append(sentences, fmt.Sprintf(held, percent(f.Rate), percent(f.Held), f.Margin, percent(f.HeldWithMargin)))
}
