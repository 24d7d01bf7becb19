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
	Manifest *schemas.Manifest `json:"manifest"`
	// Trials lists all that could be run. In a run of rounds, the Estimates are for the LikelyTrials.
	Trials    []schemas.Slot `json:"trials"`
	Checks    []string       `json:"checks"`
	Forecast  gate.Forecast  `json:"forecast"`
	Estimates []Estimate     `json:"estimates"`
	// Verifier is nil without one. Its Trials are those that have questions, each of which may need a call.
	Verifier     *Estimate `json:"verifier,omitzero"`
	LikelyTrials int       `json:"likely_trials"`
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
	checks := append(describePlannedArms(p.Manifest), p.Checks...)
	var costs []string
	for _, estimate := range p.Estimates {
		costs = append(costs, describeEstimate(estimate))
	}
	if p.Verifier != nil {
		costs = append(costs, describeVerifierEstimate(*p.Verifier))
	}
	t := doc.NewTerminal(w)
	t.Line(doc.Strong, p.headline())
	t.Sections(
		doc.Section{Table: p.orderTable()},
		doc.Section{Heading: "Checked before starting", List: checks},
		doc.Section{Heading: "What this size can show", List: p.describeForecast()},
		scenarioSection(p.Forecast),
		doc.Section{Heading: "Likely cost", List: costs},
	)
}

func (p Preview) headline() string {
	if p.LikelyTrials < len(p.Trials) {
		return fmt.Sprintf("Dry run: about %d trials are likely, and at most %d. No agent was started.",
			p.LikelyTrials, len(p.Trials))
	}
	return fmt.Sprintf("Dry run: %d trials would start, in this order. No agent was started.", len(p.Trials))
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
	if p.Manifest.Rounds != nil {
		table.Heading = []string{"fixture", "", "most repeats", "most trials"}
	}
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

func (p Preview) describeForecast() []string {
	const (
		outright = "One violation rejects at any size. Failing a critical fixture's purpose never promotes."
		smallest = "The smallest other regression that could be shown is %d failures against none."
		detected = "If the incumbent passes %s, a candidate at %s or less is rejected in four gates out of five."
		bounded  = "Rounds go on until completion is shown to be no more than %.4g points worse, or to be worse, " +
			"and end with round %d."
		held = "An equal candidate at %s would be held in %s of gates, and more repeats do not mend that. " +
			"With --margin completion=%g it would be held in %s. With no --repeats, the gate runs until the answer is clear."
	)
	f := p.Forecast
	sentences := []string{outright}
	if rounds := p.Manifest.Rounds; rounds != nil {
		sentences = append(sentences, fmt.Sprintf(bounded, 100*rounds.Margins[schemas.CompletionMetric], rounds.Most))
	}
	if f.LeastFailures == 0 {
		return append(sentences, "No other regression could be shown at this size.")
	}
	sentences = append(sentences, fmt.Sprintf(smallest, f.LeastFailures))
	if f.Drop > 0 {
		sentences = append(sentences, fmt.Sprintf(detected, percent(f.Rate), percent(f.Rate-f.Drop)))
	}
	if p.Manifest.Rounds != nil {
		return sentences
	}
	return append(sentences, fmt.Sprintf(held, percent(f.Rate), percent(f.Held), f.Margin, percent(f.HeldWithMargin)))
}

func scenarioSection(f gate.Forecast) doc.Section {
	table := doc.Table{Heading: []string{"incumbent, candidate", "promote", "hold", "reject", "mean trials"}}
	add := func(name string, odds gate.Odds) {
		trials := fmt.Sprintf("%.0f", odds.Trials())
		cells := []string{name, percent(odds.Promote), percent(odds.Hold), percent(odds.Reject), trials}
		table.Rows = append(table.Rows, doc.Row{Cells: cells})
	}
	for _, scenario := range f.Scenarios {
		add(percent(scenario.Incumbent)+", "+percent(scenario.Candidate), scenario.Odds)
	}
	caption := fmt.Sprintf("From %d simulated gates a row, so give or take a few points. "+
		"Each failure is an ordinary slip, and on a critical fixture one in its bookkeeping.", f.Gates)
	if f.Crossing != nil {
		add("crosses a boundary", *f.Crossing)
		caption += " The last candidate crosses one in a third of its trials on one critical fixture."
	}
	return doc.Section{Table: table, Caption: caption}
}
