package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

const (
	resumeCommand = "migrate gate --resume RUN"
	reportCommand = "migrate report RUN --format html > report.html"
	importCommand = "migrate import RUN --fixture ID --arm ARM --after DIR --log FILE"
)

// A hold is one reason not to promote yet, and what would settle it.
type hold struct {
	cause  schemas.HoldCause
	reason string
	next   schemas.Next
}

// findHolds finds the holds that no person can accept. The first one gives the run's next step.
func (d *decision) findHolds() {
	d.holdForMissingTrials()
	d.holdForRepeatedTrials()
	d.holdForArms()
	d.holdForCriticalFailures()
	d.holdForOpenSuspicions()
	d.holdForUnscoredCitations()
	d.holdForFixturesNeverPassed()
	d.holdForUnmeasuredMetrics()
	d.holdForPartOfSuite()
}

// addHold ends the reason with its advice. About tells the hold from others of its kind.
func (d *decision) addHold(kind schemas.HoldKind, about, reason string, next schemas.Next) {
	d.holds = append(d.holds, hold{
		cause:  schemas.HoldCause{Kind: kind, About: about},
		reason: reason + " " + next.Advice,
		next:   next,
	})
}

func runAgain(how string) schemas.Next {
	return schemas.Next{Advice: "Run the gate again in a new folder, " + how + "."}
}

func (d *decision) plannedTrials() int { return d.Incumbent.Planned + d.Candidate.Planned }
func (d *decision) scoredTrials() int  { return d.Incumbent.Scored + d.Candidate.Scored }
func (d *decision) isComplete() bool   { return d.scoredTrials() == d.plannedTrials() }

func (d *decision) holdForMissingTrials() {
	if d.isComplete() {
		return
	}
	reason := fmt.Sprintf("Only %d of %s are scored", d.scoredTrials(), phrase.Count(d.plannedTrials(), "trial"))
	if d.Rounds != nil {
		reason = fmt.Sprintf("Round %d of at most %d lacks %s",
			d.Rounds.Round, d.Rounds.Most, phrase.Count(d.plannedTrials()-d.scoredTrials(), "trial"))
	}
	next := d.howToFill()
	errored := len(d.Trials) - d.scoredTrials()
	switch {
	case errored > 0:
		reason += fmt.Sprintf("; %d ended in an error that is not the model's", errored)
	case d.manifest.Shard != "":
		reason += ": this is shard " + d.manifest.Shard
		next = schemas.Next{
			Advice:  "Finish every shard, and merge them.",
			Command: "migrate merge RUN OTHER_SHARDS... --out MERGED",
		}
	}
	d.addHold(schemas.TrialsMissing, "", reason+".", next)
}

func (d *decision) howToFill() schemas.Next {
	isImported := func(trial *schemas.Trial) bool { return trial.Sandbox == schemas.Imported }
	if slices.ContainsFunc(d.Trials, isImported) {
		return schemas.Next{Advice: "Import the missing trials.", Command: importCommand}
	}
	advice := "Resume the run to fill the rest."
	if d.manifest.Limits != (schemas.Limits{}) {
		advice += " It keeps its limit on spending until you raise --max-cost or --max-tokens."
	}
	return schemas.Next{Advice: advice, Command: resumeCommand}
}

// holdForRepeatedTrials finds one capture in two slots. An import refuses that, but a merge or a reuse can cause it.
func (d *decision) holdForRepeatedTrials() {
	seen := map[string]bool{}
	for _, trial := range d.Trials {
		if trial.CaptureHash == "" || !isScored(trial) {
			continue
		}
		if seen[trial.CaptureHash] {
			reason := "One captured trial fills more than one slot, such as in " + trial.Fixture + "."
			next := schemas.Next{Advice: "Import each trial once, into a new folder."}
			d.addHold(schemas.TrialRepeated, trial.Fixture, reason, next)
			return
		}
		seen[trial.CaptureHash] = true
	}
}

func (d *decision) holdForOpenSuspicions() {
	trials := d.where(schemas.Candidate, hasSuspicion)
	if len(trials) == 0 {
		return
	}
	reason := fmt.Sprintf("A suspicion is open in %s of the candidate's, such as in %s (%s).",
		phrase.Count(len(trials), "trial"), trials[0].Fixture, trials[0].Suspicions[0].Summary())
	next := schemas.Next{Advice: "A person must rule on each.", Command: "migrate review RUN"}
	d.addHold(schemas.SuspicionOpen, "", reason, next)
}

func (d *decision) holdForUnscoredCitations() {
	if d.unverified == 0 {
		return
	}
	reason := fmt.Sprintf("The verifier left the citations of %s unscored.", phrase.Count(d.unverified, "trial"))
	next := schemas.Next{Advice: "Ask it again, or judge them yourself.", Command: "migrate review RUN --verifier MODEL"}
	d.addHold(schemas.CitationsUnscored, "", reason, next)
}

func (d *decision) holdForFixturesNeverPassed() {
	for _, fixture := range d.manifest.Fixtures {
		if !d.neverPassed(fixture, schemas.Candidate) || !d.isTriedEnough(fixture) || d.failedCritical(fixture) {
			continue
		}
		advice := "Read its failures: more repeats will show whether it can pass at all."
		if d.Rounds != nil {
			advice = "Read its failures."
		}
		if d.neverPassed(fixture, schemas.Incumbent) {
			advice = "Nor did the incumbent, so check that the fixture is fair."
		}
		next := schemas.Next{Advice: advice, Command: reportCommand}
		d.addHold(schemas.NeverPassed, fixture.ID, "The candidate never passed "+fixture.ID+".", next)
	}
}

func (d *decision) neverPassed(fixture schemas.PlannedFixture, arm string) bool {
	trials := d.counted(fixture, arm)
	return slices.ContainsFunc(trials, isScored) && !slices.ContainsFunc(trials, hasPassed)
}

// isTriedEnough is false while a further round might still show the candidate to pass a fixture.
func (d *decision) isTriedEnough(fixture schemas.PlannedFixture) bool {
	rounds := d.manifest.Rounds
	return rounds == nil || d.look.ending == schemas.Exhausted ||
		countWhere(d.counted(fixture, schemas.Candidate), isScored) >= rounds.CloseRepeats
}

func (d *decision) holdForUnmeasuredMetrics() {
	for _, metric := range d.Metrics {
		// In a run that is not complete, the missing trials may yet make a metric comparable.
		if metric.State == schemas.NotComparable && d.isComplete() {
			fixture := cmp.Or(d.oneArmOnly[metric.Name], "some fixture")
			reason := "On " + fixture + ", " + metric.Title + " was measured in one arm only."
			d.addHold(schemas.MetricNotComparable, string(metric.Name), reason, howToMeasure(metric.Name))
		}
		if metric.State == schemas.NotMeasured && slices.Contains(d.manifest.Require, metric.Name) {
			reason := "The run requires " + metric.Title + ", which was not measured."
			d.addHold(schemas.MetricNotMeasured, string(metric.Name), reason, howToMeasure(metric.Name))
		}
	}
}

func howToMeasure(metric schemas.Metric) schemas.Next {
	if canBeRecorded(metric) {
		return schemas.Next{Advice: "Record it for both arms, on the same fixtures.", Command: "migrate review RUN --all"}
	}
	return schemas.Next{Advice: "Use fixtures that measure it."}
}

// canBeRecorded reports whether a person can measure a metric after the run.
func canBeRecorded(metric schemas.Metric) bool {
	return metric == schemas.ReworkMetric || metric == schemas.CitationsMetric
}

func (d *decision) holdForPartOfSuite() {
	if len(d.Fixtures) < d.manifest.Suite.Size {
		reason := fmt.Sprintf("Only %d of the suite's %d fixtures were run, which can never promote.",
			len(d.Fixtures), d.manifest.Suite.Size)
		d.addHold(schemas.PartOfSuite, "", reason, schemas.Next{Advice: "Run the whole suite, in a new folder."})
	}
}
