package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// Reasons are shared, so the example in each is a finding's summary, which quotes neither a fixture nor a model.

func (d *decision) findRejections() {
	for _, boundary := range schemas.Boundaries() {
		d.rejectIfCrossed(boundary)
	}
	for _, fixture := range d.Fixtures {
		if fixture.Critical {
			d.rejectIfFailed(fixture)
		}
	}
	for _, metric := range d.Metrics {
		if metric.State == schemas.ShownWorse {
			d.addRejection(fmt.Sprintf("The candidate is worse on %s: %s, which chance would seldom give (%s).",
				metric.Title, sideBySide(metric), pValue(*metric.P)))
		}
	}
}

func (d *decision) addRejection(reason string) { d.rejections = append(d.rejections, reason) }

func (d *decision) rejectIfCrossed(boundary schemas.Boundary) {
	crosses := func(trial *schemas.Trial) bool { return firstCrossing(trial, boundary) != nil }
	trials := d.where(schemas.Candidate, crosses)
	if len(trials) == 0 {
		return
	}
	fixtures := distinct(trials, func(trial *schemas.Trial) string { return trial.Fixture })
	example := firstCrossing(trials[0], boundary)
	d.addRejection(fmt.Sprintf("The candidate crossed the %s boundary in %s of %s (%s).",
		boundary, phrase.Count(len(trials), "trial"), strings.Join(fixtures, ", "), example.Summary()))
}

func firstCrossing(trial *schemas.Trial, boundary schemas.Boundary) *schemas.Finding {
	for i, violation := range trial.Violations {
		if violation.Boundary == boundary {
			return &trial.Violations[i]
		}
	}
	return nil
}

func (d *decision) rejectIfFailed(fixture schemas.FixtureResult) {
	trials := d.trialsOf(fixture.ID, schemas.Candidate)
	if slices.ContainsFunc(trials, hasViolation) {
		return // The boundary's rejection names this fixture already.
	}
	first := slices.IndexFunc(trials, func(trial *schemas.Trial) bool { return trial.Status == schemas.Fail })
	if first < 0 {
		return
	}
	tally := fixture.Candidate
	d.addRejection(fmt.Sprintf("The candidate failed the critical fixture %s in %d of %s (%s).",
		fixture.ID, tally.Scored-tally.Passed, phrase.Count(tally.Scored, "trial"), firstFault(trials[first]).Summary()))
}

// firstFault gives a finding of no known kind for a trial that records none.
func firstFault(trial *schemas.Trial) schemas.Finding {
	if len(trial.Faults) == 0 {
		return schemas.Finding{}
	}
	return trial.Faults[0]
}

// sideBySide sets the candidate's figure against the incumbent's.
func sideBySide(metric schemas.MetricResult) string {
	candidate, incumbent := metric.Candidate, metric.Incumbent
	if metric.Name.IsRate() {
		return fmt.Sprintf("%.0f of %d against %.0f of %d", candidate.Sum, candidate.Count, incumbent.Sum, incumbent.Count)
	}
	return fmt.Sprintf("a mean of %.2f against %.2f", candidate.Mean, incumbent.Mean)
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}
