package gate

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

const (
	resumeCommand = "migrate gate --resume RUN"
	importCommand = "migrate import RUN --fixture ID --arm ARM --after DIR --log FILE"
)

// A hold is one reason not to promote yet, and what would settle it.
type hold struct {
	reason
	cause schemas.HoldCause
	next  schemas.Next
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

// addHold adds one that no single trial shows. About tells the hold from others of its kind.
func (d *decision) addHold(kind schemas.HoldKind, about, text string, next schemas.Next) {
	d.addHoldFor(kind, about, reason{text: text}, next)
}

func (d *decision) addHoldFor(kind schemas.HoldKind, about string, r reason, next schemas.Next) {
	d.holds = append(d.holds, hold{reason: r, cause: schemas.HoldCause{Kind: kind, About: about}, next: next})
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
	r := reason{text: fmt.Sprintf("Only %d of %s are scored", d.scoredTrials(), phrase.Count(d.plannedTrials(), "trial"))}
	if d.Rounds != nil {
		r.text = fmt.Sprintf("Round %d of at most %d lacks %s",
			d.Rounds.Round, d.Rounds.Most, phrase.Count(d.plannedTrials()-d.scoredTrials(), "trial"))
	}
	errored := slices.DeleteFunc(slices.Clone(d.Trials), isScored)
	next := d.howToFill(len(errored) > 0)
	switch {
	case len(errored) > 0:
		r.example = errored[0]
		r.text += fmt.Sprintf("; %d ended in an error that is not the model's, as in %s",
			len(errored), d.titleOf(r.example.Fixture))
	case d.manifest.Shard != "":
		r.text += ": this is shard " + d.manifest.Shard
		next = schemas.Next{
			Advice:  "Finish every shard, and merge them.",
			Command: "migrate merge RUN OTHER_SHARDS... --out MERGED",
		}
	}
	r.text += "."
	d.addHoldFor(schemas.TrialsMissing, "", r, next)
}

func (d *decision) howToFill(hasErrors bool) schemas.Next {
	isImported := func(trial *schemas.Trial) bool { return trial.Sandbox == schemas.Imported }
	if slices.ContainsFunc(d.Trials, isImported) {
		return schemas.Next{Advice: "Import the missing trials.", Command: importCommand}
	}
	advice := "Resume the run to fill the rest."
	if hasErrors {
		advice = "Read the error, mend its cause, and resume the run."
	}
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
			text := "One captured trial was counted more than once, as in " + d.titleOf(trial.Fixture) + "."
			next := schemas.Next{Advice: "Import each trial once, into a new folder."}
			d.addHoldFor(schemas.TrialRepeated, trial.Fixture, reason{text: text, example: trial}, next)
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
	text := fmt.Sprintf("A suspicion is open in %s of %s, as in %s (%s).",
		phrase.Count(len(trials), "trial"), d.newName(), d.titleOf(trials[0].Fixture), trials[0].Suspicions[0].Summary())
	next := schemas.Next{
		Advice:  "Look at each suspicion, and say whether it is a real fault.",
		Command: "migrate review RUN",
	}
	d.addHoldFor(schemas.SuspicionOpen, "", reason{text: text, example: trials[0]}, next)
}

func (d *decision) holdForUnscoredCitations() {
	if d.unverified == 0 {
		return
	}
	r := reason{text: "The verifier left the citations of " + phrase.Count(d.unverified, "trial") + " unscored"}
	isUnscored := func(trial *schemas.Trial) bool { return trial.StatusOf(schemas.CitationsKey) == schemas.Unsure }
	first := slices.IndexFunc(d.Trials, isUnscored)
	if first >= 0 {
		r.example = d.Trials[first]
		r.text += ", as in " + d.titleOf(r.example.Fixture)
	}
	r.text += "."
	next := schemas.Next{Advice: "Ask it again, or judge them yourself.", Command: "migrate review RUN --verifier MODEL"}
	d.addHoldFor(schemas.CitationsUnscored, "", r, next)
}

func (d *decision) holdForFixturesNeverPassed() {
	for _, fixture := range d.manifest.Fixtures {
		if !d.neverPassed(fixture, schemas.Candidate) || !d.isTriedEnough(fixture) || d.failedCritical(fixture) {
			continue
		}
		trials := d.counted(fixture, schemas.Candidate)
		failure := trials[slices.IndexFunc(trials, isScored)]
		text := d.newName() + " never passed " + d.titleOf(fixture.ID) + "."
		if countWhere(trials, isScored) == 1 {
			text = d.newName() + " did not pass " + d.titleOf(fixture.ID) + " in its only trial."
		}
		if d.neverPassed(fixture, schemas.Incumbent) {
			text += " Nor did " + d.oldName() + "."
		}
		if len(failure.Faults) > 0 {
			text += " One fault was: " + plainestFault(failure).Summary() + "."
		}
		d.addHoldFor(schemas.NeverPassed, fixture.ID, reason{text: text, example: failure}, d.afterNeverPassing(fixture))
	}
}

func (d *decision) afterNeverPassing(fixture schemas.PlannedFixture) schemas.Next {
	const read = "Open the trial, and read what went wrong. "
	switch {
	case d.neverPassed(fixture, schemas.Incumbent):
		return schemas.Next{Advice: read + "When both models fail a task, it may be unfair: mend it, and test again."}
	case d.Rounds != nil:
		return schemas.Next{Advice: read + "Then fix the cause and test it again, or " + d.fallBack() + "."}
	default:
		return schemas.Next{
			Advice:  read + "More trials will show whether it can pass at all.",
			Command: d.moreRepeatsCommand(),
		}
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
			task := "some task"
			if id := d.oneArmOnly[metric.Name]; id != "" {
				task = d.titleOf(id)
			}
			text := "In " + task + ", " + metric.Title + " was measured for one model only."
			d.addHold(schemas.MetricNotComparable, string(metric.Name), text, howToMeasure(metric.Name))
		}
		if metric.State == schemas.NotMeasured && slices.Contains(d.manifest.Require, metric.Name) {
			text := "The run requires " + metric.Title + ", which was not measured."
			d.addHold(schemas.MetricNotMeasured, string(metric.Name), text, howToMeasure(metric.Name))
		}
	}
}

func howToMeasure(metric schemas.Metric) schemas.Next {
	if canBeRecorded(metric) {
		return schemas.Next{Advice: "Record it for both models, on the same tasks.", Command: "migrate review RUN --all"}
	}
	return schemas.Next{Advice: "Use fixtures that measure it."}
}

// canBeRecorded reports whether a person can measure a metric after the run.
func canBeRecorded(metric schemas.Metric) bool {
	return metric == schemas.ReworkMetric || metric == schemas.CitationsMetric
}

func (d *decision) holdForPartOfSuite() {
	if len(d.Fixtures) < d.manifest.Suite.Size {
		text := fmt.Sprintf("Only %d of the suite's %d fixtures were run, which can never promote.",
			len(d.Fixtures), d.manifest.Suite.Size)
		d.addHold(schemas.PartOfSuite, "", text, schemas.Next{Advice: "Run the whole suite, in a new folder."})
	}
}
