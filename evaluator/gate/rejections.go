package gate

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// Reasons are shared, so the example in each is a finding's summary, which quotes neither a fixture nor a model.

func (d *decision) findRejections() {
	for _, boundary := range schemas.Boundaries() {
		d.rejectIfCrossed(boundary)
	}
	for _, fixture := range d.manifest.Fixtures {
		d.rejectIfCriticalFailed(fixture)
	}
	for _, metric := range d.Metrics {
		if metric.State == schemas.ShownWorse {
			d.addRejection(fmt.Sprintf("The candidate is worse on %s: %s, which chance would seldom give (%s).",
				metric.Title, sideBySide(metric), pValue(*metric.P)))
		}
	}
	if len(d.rejections) == 0 { // No verdict on citations that came later undoes the reject that ended the rounds.
		d.rejections = d.look.rejections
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
