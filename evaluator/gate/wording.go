package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A verdict is worded for someone who keeps notes: it names models and titles, and has no statistics.
// It is also shared, so it quotes neither a fixture's files nor a model's work.

// A reason is one ground for the verdict.
type reason struct {
	text string
	// example is a trial that shows it, or nil.
	example *schemas.Trial
}

func (d *decision) addReason(r reason) {
	var example *schemas.Slot
	if r.example != nil {
		example = new(r.example.Slot)
	}
	d.Reasons = append(d.Reasons, r.text)
	d.Examples = append(d.Examples, example)
}

// newName is what the owner calls the candidate. One model can be in both arms, with other settings in each.
func (d *decision) newName() string {
	if d.hasOneModel() && !d.manifest.IsRecheck() {
		return d.manifest.Model(schemas.Candidate) + " (new set-up)"
	}
	return d.manifest.Model(schemas.Candidate)
}

// oldName is what the owner calls the incumbent.
func (d *decision) oldName() string {
	model := d.manifest.Model(schemas.Incumbent)
	switch {
	case d.manifest.IsRecheck():
		return model + " (earlier run)"
	case d.hasOneModel():
		return model + " (old set-up)"
	default:
		return model
	}
}

// fallBack is what to do in place of switching. In a recheck there is no other model to keep.
func (d *decision) fallBack() string {
	if d.manifest.IsRecheck() {
		return "go back to the version that you tested before"
	}
	return "keep using " + d.oldName()
}

func (d *decision) hasOneModel() bool {
	return d.manifest.Model(schemas.Incumbent) == d.manifest.Model(schemas.Candidate)
}

// titleOf gives a fixture's title in quotation marks, or its id if it has none.
// It is never cut short, since half of a private value could not be hidden.
func (d *decision) titleOf(id string) string {
	title := ""
	i := slices.IndexFunc(d.manifest.Fixtures, func(f schemas.PlannedFixture) bool { return f.ID == id })
	if i >= 0 {
		title = d.manifest.Fixtures[i].Title
	}
	return "“" + cmp.Or(title, id) + "”"
}

// sideBySide compares the arms on a metric, as in "new passed 5 of 17 trials, against 17 of 17 for old".
func (d *decision) sideBySide(metric schemas.MetricResult) string {
	candidate, incumbent := metric.Candidate, metric.Incumbent
	ofTrials := fmt.Sprintf("%.0f of %s", candidate.Sum, phrase.Count(candidate.Count, "trial"))
	var did string
	switch metric.Name {
	case schemas.CompletionMetric:
		did = "passed " + ofTrials
	case schemas.ValidationMetric:
		did = "passed the vault's own checks in " + ofTrials
	case schemas.CitationsMetric:
		did = "cited and worked in its sources properly in " + ofTrials
	case schemas.CorrectionsMetric:
		did = fmt.Sprintf("needed %.2f corrections a trial", candidate.Mean)
	case schemas.ReworkMetric:
		did = fmt.Sprintf("left you %.2f minutes of rework a trial", candidate.Mean)
	}
	against := fmt.Sprintf("%.2f", incumbent.Mean)
	if metric.Name.IsRate() {
		against = fmt.Sprintf("%.0f of %d", incumbent.Sum, incumbent.Count)
	}
	return fmt.Sprintf("%s %s, against %s for %s", d.newName(), did, against, d.oldName())
}

// worseOn gives the reason for a metric on which the candidate is, or may be, worse. The remark says which.
func (d *decision) worseOn(metric schemas.MetricResult, remark string) reason {
	r := reason{text: d.sideBySide(metric) + ". " + remark, example: d.worstTrialOn(metric.Name)}
	if r.example != nil {
		r.text += " One example is " + d.titleOf(r.example.Fixture) + "."
	}
	return r
}

// worstTrialOn finds the candidate's trial that falls furthest behind the incumbent's mean on the same fixture.
// It is nil if none falls behind.
func (d *decision) worstTrialOn(metric schemas.Metric) *schemas.Trial {
	var worst *schemas.Trial
	widestGap := 0.0
	for _, fixture := range d.manifest.Fixtures {
		incumbent := valuesOf(metric, d.measuredOn(metric, fixture, schemas.Incumbent))
		if len(incumbent) == 0 {
			continue
		}
		for _, trial := range d.measuredOn(metric, fixture, schemas.Candidate) {
			value, measured := valueOf(metric, trial)
			gap := value - sample(metric, incumbent).Mean
			if metric.IsRate() { // More is better.
				gap = -gap
			}
			if measured && isScored(trial) && gap > widestGap {
				worst = trial
				widestGap = gap
			}
		}
	}
	return worst
}

// plainestFault picks the fault that tells the owner the most: damage first, and a slip in bookkeeping last.
// It gives a finding of no known kind for a trial that records none.
func plainestFault(trial *schemas.Trial) schemas.Finding {
	isDamage := func(fault schemas.Finding) bool { return isOfPurpose(fault) && fault.Key() == schemas.DamageKey }
	for _, isWanted := range []func(schemas.Finding) bool{isDamage, isOfPurpose} {
		if i := slices.IndexFunc(trial.Faults, isWanted); i >= 0 {
			return trial.Faults[i]
		}
	}
	if len(trial.Faults) > 0 {
		return trial.Faults[0]
	}
	return schemas.Finding{}
}
