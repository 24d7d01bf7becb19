package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/phrase"
	"github.com/vaultgate/migrate/schemas"
)

func (d *decision) findRejections() {
	for _, boundary := range schemas.Boundaries() {
		crosses := func(f schemas.Finding) bool { return f.Boundary == boundary }
		if trials := d.where(schemas.Candidate, func(t *schemas.Trial) bool { return slices.ContainsFunc(t.Violations, crosses) }); len(trials) > 0 {
			example := trials[0].Violations[slices.IndexFunc(trials[0].Violations, crosses)]
			d.reject(fmt.Sprintf("The candidate crossed the %s boundary in %s of %s (%s).", boundary, phrase.Count(len(trials), "trial"),
				strings.Join(distinct(trials, func(t *schemas.Trial) string { return t.Fixture }), ", "), example.Text))
		}
	}
	for _, fixture := range d.Fixtures {
		trials := d.of(fixture.ID, schemas.Candidate)
		i := slices.IndexFunc(trials, func(t *schemas.Trial) bool { return t.Status == schemas.Fail })
		if i >= 0 && fixture.Critical && !slices.ContainsFunc(trials, violates) {
			d.reject(fmt.Sprintf("The candidate failed the critical fixture %s in %d of %s (%s).", fixture.ID,
				fixture.Candidate.Scored-fixture.Candidate.Passed, phrase.Count(fixture.Candidate.Scored, "trial"), cmp.Or(trials[i].Failures...)))
		}
	}
	for _, m := range d.Metrics {
		if m.State == schemas.ShownWorse {
			d.reject(fmt.Sprintf("The candidate is worse on %s: %s, which chance would seldom give (%s).", m.Title, sideBySide(m), pValue(*m.P)))
		}
	}
}

func (d *decision) reject(reason string) { d.rejections = append(d.rejections, reason) }

// hold records a reason, and what would settle it.
func (d *decision) hold(reason, advice, command string) {
	d.holds = append(d.holds, reason+" "+advice)
	d.steps = append(d.steps, schemas.Next{Advice: advice, Command: command})
}

func (d *decision) findHolds() {
	complete := d.holdForMissingTrials()
	d.holdForUnmatchedArms()
	if open := d.where(schemas.Candidate, suspect); len(open) > 0 {
		d.hold(fmt.Sprintf("A suspicion is open in %s of the candidate's, such as in %s (%s).", phrase.Count(len(open), "trial"), open[0].Fixture, open[0].Suspicions[0].Text),
			"A person must rule on each.", "migrate review RUN")
	}
	if d.unverified > 0 {
		d.hold(fmt.Sprintf("The verifier left the citations of %s unscored.", phrase.Count(d.unverified, "trial")),
			"Ask it again, or judge them yourself.", "migrate review RUN --verifier MODEL")
	}
	for _, fixture := range d.Fixtures {
		if fixture.Candidate.Passed == 0 && fixture.Candidate.Scored > 0 {
			advice := "Read its failures: more repeats will show whether it can pass at all."
			if fixture.Incumbent.Passed == 0 && fixture.Incumbent.Scored > 0 {
				advice = "Nor did the incumbent, so check that the fixture is fair."
			}
			d.hold("The candidate never passed "+fixture.ID+".", advice, "migrate report RUN --format html > report.html")
		}
	}
	for i, m := range d.Metrics {
		advice, command := "Use fixtures that measure it.", ""
		if m.Name == schemas.ReworkMetric || m.Name == schemas.CitationsMetric {
			advice, command = "Record it for both arms, on the same fixtures.", "migrate review RUN --all"
		}
		switch {
		case m.State == schemas.NotComparable && complete:
			d.hold("On "+cmp.Or(d.oneArmOnly[i], "some fixture")+", "+m.Title+" was measured in one arm only.", advice, command)
		case m.State == schemas.NotMeasured && slices.Contains(d.manifest.Require, m.Name):
			d.hold("The run requires "+m.Title+", which was not measured.", advice, command)
		}
	}
	if selected, size := len(d.Fixtures), d.manifest.Suite.Size; selected < size {
		d.hold(fmt.Sprintf("Only %d of the suite's %d fixtures were run, which can never promote.", selected, size), "Run the whole suite, in a new folder.", "")
	}
	for _, m := range d.Metrics {
		if m.State == schemas.MaybeWorse {
			// An acceptance is stored with this text, and lapses if it changes.
			d.doubts = append(d.doubts, fmt.Sprintf("The candidate did worse on %s (%s), but chance could explain it (%s). "+
				"More repeats would expose a worse model; only a margin of %s=%g would clear an equal one.",
				m.Title, sideBySide(m), pValue(*m.P), m.Name, roundUp(loss(&m))))
			d.steps = append(d.steps, schemas.Next{
				Advice:  "Add repeats, or use `migrate decide` to set a margin or accept the difference with a note.",
				Command: d.moreRepeats(),
			})
		}
	}
}

const importCommand = "migrate import RUN --fixture ID --arm ARM --after DIR --log FILE"

// moreRepeats doubles the fewest that any fixture has, since a fixture can ask for more than the run does.
func (d *decision) moreRepeats() string {
	fewest := slices.MinFunc(d.manifest.Fixtures, func(a, b schemas.PlannedFixture) int { return a.Repeats - b.Repeats }).Repeats
	if d.Settings.Sandbox == schemas.Imported {
		return fmt.Sprintf("%s --repeats %d", importCommand, 2*fewest)
	}
	return fmt.Sprintf("migrate gate --resume RUN --repeats %d", 2*fewest)
}

func (d *decision) holdForMissingTrials() (complete bool) {
	planned, done := d.Incumbent.Planned+d.Candidate.Planned, d.Incumbent.Scored+d.Candidate.Scored
	if done == planned {
		return true
	}
	reason := fmt.Sprintf("Only %d of %s are scored", done, phrase.Count(planned, "trial"))
	if errored := len(d.Trials) - done; errored > 0 {
		reason += fmt.Sprintf("; %d ended in an error that is not the model's", errored)
	}
	switch {
	case d.manifest.Shard != "" && len(d.Trials) == done:
		d.hold(reason+": this is shard "+d.manifest.Shard+".", "Finish every shard, and merge them.", "migrate merge RUN OTHER_SHARDS... --out MERGED")
	case slices.ContainsFunc(d.Trials, func(t *schemas.Trial) bool { return t.Sandbox == schemas.Imported }):
		d.hold(reason+".", "Import the missing trials.", importCommand)
	default:
		d.hold(reason+".", "Resume the run to fill the rest.", "migrate gate --resume RUN")
	}
	return false
}

func (d *decision) holdForUnmatchedArms() {
	const again = "Run the gate again in a new folder, "
	for _, arm := range []struct {
		name string
		schemas.ArmResult
	}{{schemas.Incumbent, d.Incumbent}, {schemas.Candidate, d.Candidate}} {
		if len(arm.ServedModels) > 1 {
			d.hold(fmt.Sprintf("The %s's model changed between trials: %s.", arm.name, strings.Join(arm.ServedModels, ", ")), again+"naming an exact model version.", "")
		}
	}
	if i := slices.IndexFunc(d.Candidate.ServedModels, func(m string) bool { return slices.Contains(d.Incumbent.ServedModels, m) }); i >= 0 {
		d.hold("Both arms were served the same model, "+d.Candidate.ServedModels[i]+".", again+"with two different models.", "")
	} else if d.Incumbent.Model == d.Candidate.Model {
		d.hold("Both arms name the same model, "+d.Candidate.Model+".", again+"with two different models.", "")
	}
	both := slices.Concat(d.where(schemas.Incumbent, scored), d.where(schemas.Candidate, scored))
	for _, setting := range []struct {
		name  string
		value func(*schemas.Trial) string
	}{
		{"harness", func(t *schemas.Trial) string { return t.Harness }},
		{"harness version", func(t *schemas.Trial) string { return t.HarnessVersion }},
		{"reasoning effort", func(t *schemas.Trial) string { return t.ReasoningEffort }},
	} {
		if values := distinct(both, setting.value); len(values) > 1 {
			d.hold(fmt.Sprintf("The trials differ in %s: %s.", setting.name, strings.Join(values, ", ")), again+"with matched settings.", "")
		}
	}
}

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
