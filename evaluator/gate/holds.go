package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

const (
	importCommand = "migrate import RUN --fixture ID --arm ARM --after DIR --log FILE"
	runAgain      = "Run the gate again in a new folder, "
)

// hold records a reason, and what would settle it. About tells it from others of its kind.
func (d *decision) hold(kind schemas.HoldKind, about, reason string, next schemas.Next) {
	d.holds = append(d.holds, hold{schemas.HoldCause{Kind: kind, About: about}, reason + " " + next.Advice, next})
}

func (d *decision) findHolds() {
	complete := d.holdForMissingTrials()
	d.holdForRepeatedTrials()
	d.holdForUnmatchedModels()
	d.holdForUnmatchedSettings()
	d.holdForReviews()
	d.holdForFixturesNeverPassed()
	d.holdForUnmeasuredMetrics(complete)
	if selected, size := len(d.Fixtures), d.manifest.Suite.Size; selected < size {
		reason := fmt.Sprintf("Only %d of the suite's %d fixtures were run, which can never promote.", selected, size)
		d.hold(schemas.PartOfSuite, "", reason, schemas.Next{Advice: "Run the whole suite, in a new folder."})
	}
	d.holdForDoubts()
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
	next := schemas.Next{Advice: "Resume the run to fill the rest.", Command: "migrate gate --resume RUN"}
	switch {
	case d.manifest.Shard != "" && len(d.Trials) == done:
		reason += ": this is shard " + d.manifest.Shard
		next = schemas.Next{Advice: "Finish every shard, and merge them.", Command: "migrate merge RUN OTHER_SHARDS... --out MERGED"}
	case slices.ContainsFunc(d.Trials, func(t *schemas.Trial) bool { return t.Sandbox == schemas.Imported }):
		next = schemas.Next{Advice: "Import the missing trials.", Command: importCommand}
	case d.manifest.Limits != schemas.Limits{}:
		next.Advice += " It keeps its limit on spending until you raise --max-cost or --max-tokens."
	}
	d.hold(schemas.TrialsMissing, "", reason+".", next)
	return false
}

// holdForRepeatedTrials finds one capture in two slots. An import refuses that, but merging or reusing runs can bring it about.
func (d *decision) holdForRepeatedTrials() {
	seen := map[string]bool{}
	for _, trial := range d.Trials {
		if trial.CaptureHash == "" || !scored(trial) {
			continue
		}
		if seen[trial.CaptureHash] {
			reason := "One captured trial fills more than one slot, such as in " + trial.Fixture + "."
			d.hold(schemas.TrialRepeated, trial.Fixture, reason, schemas.Next{Advice: "Import each trial once, into a new folder."})
			return
		}
		seen[trial.CaptureHash] = true
	}
}

func (d *decision) holdForUnmatchedModels() {
	d.holdForChangedModel(schemas.Incumbent, d.Incumbent)
	d.holdForChangedModel(schemas.Candidate, d.Candidate)
	twoModels := schemas.Next{Advice: runAgain + "with two different models."}
	servedToBoth := slices.IndexFunc(d.Candidate.ServedModels, func(m string) bool { return slices.Contains(d.Incumbent.ServedModels, m) })
	switch {
	case servedToBoth >= 0:
		d.hold(schemas.SameModel, "", "Both arms were served the same model, "+d.Candidate.ServedModels[servedToBoth]+".", twoModels)
	case d.Incumbent.Model == d.Candidate.Model:
		d.hold(schemas.SameModel, "", "Both arms name the same model, "+d.Candidate.Model+".", twoModels)
	default:
		d.holdForOtherModel(schemas.Incumbent, d.Incumbent)
		d.holdForOtherModel(schemas.Candidate, d.Candidate)
	}
}

func (d *decision) holdForChangedModel(name string, arm schemas.ArmResult) {
	if len(arm.ServedModels) > 1 {
		reason := fmt.Sprintf("The %s's model changed between trials: %s.", name, strings.Join(arm.ServedModels, ", "))
		d.hold(schemas.ModelChanged, name, reason, schemas.Next{Advice: runAgain + "naming an exact model version."})
	}
}

func (d *decision) holdForOtherModel(name string, arm schemas.ArmResult) {
	if len(arm.ServedModels) != 1 || len(OtherModels(d.manifest, arm.Model, arm.ServedModels)) == 0 {
		return
	}
	served := arm.ServedModels[0]
	reason := fmt.Sprintf("The %s is %s, but its trials were served by %s.", name, arm.Model, served)
	d.hold(schemas.OtherModelServed, name, reason, schemas.Next{
		Advice:  "Check the model's name and your provider's routing, and run the gate again. Only if both names are one model, say so.",
		Command: "migrate decide RUN --alias " + shell.Quote(arm.Model+"="+served) + " --note TEXT",
	})
}

func (d *decision) holdForUnmatchedSettings() {
	both := slices.Concat(d.where(schemas.Incumbent, scored), d.where(schemas.Candidate, scored))
	for _, setting := range []struct {
		field, name string
		value       func(*schemas.Trial) string
	}{
		{"harness", "harness", func(t *schemas.Trial) string { return t.Harness }},
		{"harness_version", "harness version", func(t *schemas.Trial) string { return t.HarnessVersion }},
		{"reasoning_effort", "reasoning effort", func(t *schemas.Trial) string { return t.ReasoningEffort }},
	} {
		if values := distinct(both, setting.value); len(values) > 1 {
			reason := fmt.Sprintf("The trials differ in %s: %s.", setting.name, strings.Join(values, ", "))
			d.hold(schemas.SettingsDiffer, setting.field, reason, schemas.Next{Advice: runAgain + "with matched settings."})
		}
	}
}

func (d *decision) holdForReviews() {
	if open := d.where(schemas.Candidate, suspect); len(open) > 0 {
		reason := fmt.Sprintf("A suspicion is open in %s of the candidate's, such as in %s (%s).",
			phrase.Count(len(open), "trial"), open[0].Fixture, open[0].Suspicions[0].Summary())
		d.hold(schemas.SuspicionOpen, "", reason, schemas.Next{Advice: "A person must rule on each.", Command: "migrate review RUN"})
	}
	if d.unverified > 0 {
		reason := fmt.Sprintf("The verifier left the citations of %s unscored.", phrase.Count(d.unverified, "trial"))
		next := schemas.Next{Advice: "Ask it again, or judge them yourself.", Command: "migrate review RUN --verifier MODEL"}
		d.hold(schemas.CitationsUnscored, "", reason, next)
	}
}

func (d *decision) holdForFixturesNeverPassed() {
	for _, fixture := range d.Fixtures {
		if fixture.Candidate.Passed > 0 || fixture.Candidate.Scored == 0 {
			continue
		}
		next := schemas.Next{
			Advice:  "Read its failures: more repeats will show whether it can pass at all.",
			Command: "migrate report RUN --format html > report.html",
		}
		if fixture.Incumbent.Passed == 0 && fixture.Incumbent.Scored > 0 {
			next.Advice = "Nor did the incumbent, so check that the fixture is fair."
		}
		d.hold(schemas.NeverPassed, fixture.ID, "The candidate never passed "+fixture.ID+".", next)
	}
}

func (d *decision) holdForUnmeasuredMetrics(complete bool) {
	for i, m := range d.Metrics {
		next := schemas.Next{Advice: "Use fixtures that measure it."}
		if m.Name == schemas.ReworkMetric || m.Name == schemas.CitationsMetric {
			next = schemas.Next{Advice: "Record it for both arms, on the same fixtures.", Command: "migrate review RUN --all"}
		}
		switch {
		case m.State == schemas.NotComparable && complete:
			reason := "On " + cmp.Or(d.oneArmOnly[i], "some fixture") + ", " + m.Title + " was measured in one arm only."
			d.hold(schemas.MetricNotComparable, string(m.Name), reason, next)
		case m.State == schemas.NotMeasured && slices.Contains(d.manifest.Require, m.Name):
			d.hold(schemas.MetricNotMeasured, string(m.Name), "The run requires "+m.Title+", which was not measured.", next)
		}
	}
}

func (d *decision) holdForDoubts() {
	for _, m := range d.Metrics {
		if m.State != schemas.MaybeWorse {
			continue
		}
		d.doubts = append(d.doubts, schemas.Doubt{
			Metric:    m.Name,
			Incumbent: schemas.Count{Count: m.Incumbent.Count, Sum: m.Incumbent.Sum},
			Candidate: schemas.Count{Count: m.Candidate.Count, Sum: m.Candidate.Sum},
		})
		reason := fmt.Sprintf("The candidate did worse on %s (%s), but chance could explain it (%s). More repeats would expose a worse model",
			m.Title, sideBySide(m), pValue(*m.P))
		if margin := roundUp(loss(&m)); margin < 1 || !m.Name.IsRate() { // A rate's margin must be below 1.
			reason += fmt.Sprintf("; only a margin of %s=%g would clear an equal one", m.Name, margin)
		}
		d.holds = append(d.holds, hold{schemas.HoldCause{Kind: schemas.MetricInDoubt, About: string(m.Name)}, reason + ".", schemas.Next{
			Advice:  "Add repeats, or use `migrate decide` to set a margin or accept the difference with a note.",
			Command: d.moreRepeats(),
		}})
	}
}

// moreRepeats doubles the fewest that any fixture has, since a fixture can ask for more than the run does.
func (d *decision) moreRepeats() string {
	fewest := slices.MinFunc(d.manifest.Fixtures, func(a, b schemas.PlannedFixture) int { return a.Repeats - b.Repeats }).Repeats
	if d.Settings.Sandbox == schemas.Imported {
		return fmt.Sprintf("%s --repeats %d", importCommand, 2*fewest)
	}
	return fmt.Sprintf("migrate gate --resume RUN --repeats %d", 2*fewest)
}
