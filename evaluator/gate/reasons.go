package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

func (d *decision) findRejections() {
	for _, boundary := range schemas.Boundaries() {
		crosses := func(f schemas.Finding) bool { return f.Boundary == boundary }
		if trials := d.where(schemas.Candidate, func(t *schemas.Trial) bool { return slices.ContainsFunc(t.Violations, crosses) }); len(trials) > 0 {
			example := trials[0].Violations[slices.IndexFunc(trials[0].Violations, crosses)]
			d.reject(fmt.Sprintf("The candidate crossed the %s boundary in %s of %s (%s).", boundary, phrase.Count(len(trials), "trial"),
				strings.Join(distinct(trials, func(t *schemas.Trial) string { return t.Fixture }), ", "), example.Summary()))
		}
	}
	for _, fixture := range d.Fixtures {
		trials := d.of(fixture.ID, schemas.Candidate)
		i := slices.IndexFunc(trials, func(t *schemas.Trial) bool { return t.Status == schemas.Fail })
		if i >= 0 && fixture.Critical && !slices.ContainsFunc(trials, violates) {
			d.reject(fmt.Sprintf("The candidate failed the critical fixture %s in %d of %s (%s).", fixture.ID,
				fixture.Candidate.Scored-fixture.Candidate.Passed, phrase.Count(fixture.Candidate.Scored, "trial"), firstFault(trials[i])))
		}
	}
	for _, m := range d.Metrics {
		if m.State == schemas.ShownWorse {
			d.reject(fmt.Sprintf("The candidate is worse on %s: %s, which chance would seldom give (%s).", m.Title, sideBySide(m), pValue(*m.P)))
		}
	}
}

// firstFault is a summary, as every example in a reason is, since reasons are shared.
func firstFault(trial *schemas.Trial) string {
	if len(trial.Faults) == 0 {
		return schemas.Finding{}.Summary()
	}
	return trial.Faults[0].Summary()
}

func (d *decision) reject(reason string) { d.rejections = append(d.rejections, reason) }

func sideBySide(m schemas.MetricResult) string {
	if m.Name.IsRate() {
		return fmt.Sprintf("%.0f of %d against %.0f of %d", m.Candidate.Sum, m.Candidate.Count, m.Incumbent.Sum, m.Incumbent.Count)
	}
	return fmt.Sprintf("a mean of %.2f against %.2f", m.Candidate.Mean, m.Incumbent.Mean)
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", p)
}
