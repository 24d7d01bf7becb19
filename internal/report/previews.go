package report

import (
	"fmt"
	"io"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Previews is what a dry run of several candidates shows. Its totals count the incumbent's trials once.
type Previews struct {
	LikelyTrials int `json:"likely_trials"`
	MostTrials   int `json:"most_trials"`
	// Estimates has the incumbent's, and then each candidate's.
	Estimates []Estimate `json:"estimates"`
	// Total sums those of the Estimates that are known, without any verifier.
	Total schemas.Usage `json:"total"`
	// Candidates says what each would run if it were alone.
	Candidates []Preview `json:"candidates"`
}

// NewPreviews sums up the previews of two or more candidates.
func NewPreviews(previews []Preview) Previews {
	p := Previews{Candidates: previews, Estimates: []Estimate{previews[0].Estimates[0]}}
	incumbentSlots := map[schemas.Slot]bool{}
	for _, preview := range previews {
		for _, slot := range preview.Trials {
			if slot.Arm == schemas.Incumbent {
				incumbentSlots[slot] = true
			} else {
				p.MostTrials++
			}
		}
		if incumbent := preview.Estimates[0]; incumbent.Trials > p.Estimates[0].Trials {
			p.Estimates[0] = incumbent
		}
		p.Estimates = append(p.Estimates, preview.Estimates[1])
	}
	p.MostTrials += len(incumbentSlots)
	for _, estimate := range p.Estimates {
		p.LikelyTrials += estimate.Trials
		p.Total = p.Total.Plus(estimate.Usage)
	}
	return p
}

// Text writes the previews for a terminal.
func (p Previews) Text(w io.Writer) {
	trials := fmt.Sprintf("%d trials would start", p.MostTrials)
	if p.LikelyTrials < p.MostTrials {
		trials = fmt.Sprintf("about %d trials are likely, and at most %d,", p.LikelyTrials, p.MostTrials)
	}
	t := doc.NewTerminal(w)
	t.Wrap(doc.Strong, "", fmt.Sprintf("Dry run: %s for %d candidates and one incumbent. No agent was started.",
		trials, len(p.Candidates)))
	for _, preview := range p.Candidates {
		t.Sections(doc.Section{
			Heading: "Checked for " + preview.Manifest.Model(schemas.Candidate),
			List:    append(describePlannedArms(preview.Manifest), preview.Checks...),
		})
	}
	first := p.Candidates[0]
	t.Sections(doc.Filled([]doc.Section{
		{Heading: "What this size can show of each", List: first.describeForecast()},
		scenarioSection(first.Forecast),
		{Heading: "Likely cost", List: p.describeCosts()},
	})...)
}

func (p Previews) describeCosts() []string {
	var costs []string
	unknown := 0
	for _, estimate := range p.Estimates {
		costs = append(costs, describeEstimate(estimate))
		if estimate.Basis == 0 {
			unknown += estimate.Trials
		}
	}
	total := fmt.Sprintf("total, %d trials: %s", p.LikelyTrials, describeUsage(p.Total))
	switch {
	case unknown > 0 && unknown == p.LikelyTrials:
		total = fmt.Sprintf("total, %d trials: unknown", p.LikelyTrials)
	case unknown > 0:
		total += fmt.Sprintf(", without the %d that are unknown", unknown)
	}
	costs = append(costs, total)
	if verifier := p.Candidates[0].Verifier; verifier != nil {
		costs = append(costs, "and for each candidate, the "+describeVerifierEstimate(*verifier))
	}
	return costs
}
