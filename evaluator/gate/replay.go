package gate

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// A look is the round at whose end a run is judged. A run of fixed repeats has only the zero look.
type look struct {
	round int
	// isComplete says that every trial up to the end of the round is scored.
	isComplete bool
	// ending is empty until the rounds have ended, and rejections are those that ended them.
	ending     schemas.RoundsEnding
	rejections []rejection
}

// findLook leaves out the rework and citations that were recorded by hand. A further round would only water those down.
func findLook(manifest *schemas.Manifest, stored []*schemas.Trial) look {
	if manifest.Rounds == nil {
		return look{}
	}
	return replay(manifest, groupRuledOn(stored), 1)
}

func groupRuledOn(stored []*schemas.Trial) groups {
	trials := make([]*schemas.Trial, len(stored))
	for i, trial := range stored {
		trials[i] = ruledOn(trial)
	}
	return groupTrials(trials)
}

// replay looks at each round in order, and stops at the first that ends the run or is not complete.
// A look sees no later trial, so it is the same however the trials were run, resumed or merged.
func replay(manifest *schemas.Manifest, trials groups, firstRound int) look {
	asBegun := *manifest
	asBegun.Margins = nil
	for round := firstRound; ; round++ {
		seen, isComplete := upToRound(manifest, trials, round)
		if !isComplete {
			return look{round: round}
		}
		d := newDecision(&asBegun, seen, look{round: round, isComplete: true})
		d.tally()
		d.compareMetrics()
		d.findRejections()
		d.findHolds()
		if ending := d.ending(); ending != "" {
			return look{round: round, isComplete: true, ending: ending, rejections: d.rejections}
		}
	}
}

func upToRound(manifest *schemas.Manifest, trials groups, round int) (seen groups, isComplete bool) {
	seen = make(groups, len(trials))
	for _, fixture := range manifest.Fixtures {
		for _, arm := range bothArms {
			key := group{fixture.ID, arm}
			repeats := repeatsBy(manifest, round, fixture, arm)
			if len(openRepeats(manifest, trials[key], arm, repeats)) > 0 {
				return nil, false
			}
			seen[key] = upToRepeat(trials[key], repeats)
		}
	}
	return seen, true
}

// ending is empty if another round is called for.
func (d *decision) ending() schemas.RoundsEnding {
	rounds := d.manifest.Rounds
	switch {
	case len(d.rejections) > 0 || slices.ContainsFunc(d.holds, hold.isLasting):
		return schemas.Barred
	case d.look.round >= rounds.Least && d.isClear():
		return schemas.Cleared
	case d.look.round >= rounds.Most:
		return schemas.Exhausted
	default:
		return ""
	}
}

// isLasting reports whether a hold stays, however many rounds follow and whatever a person then rules or records.
func (h hold) isLasting() bool {
	switch h.cause.Kind {
	case schemas.TrialsMissing, schemas.SuspicionOpen, schemas.CitationsUnscored, schemas.MetricNotComparable:
		return false
	case schemas.MetricNotMeasured:
		return h.cause.About == string(schemas.CorrectionsMetric) // The others may only be unsure, or yet to be entered.
	default:
		return true
	}
}

// isClear reports whether each metric is within its margin, and the candidate has passed each fixture.
func (d *decision) isClear() bool {
	isInDoubt := func(metric schemas.MetricResult) bool {
		return metric.Difference != nil && lossToCover(metric) > metric.Margin+epsilon
	}
	isUnpassed := func(fixture schemas.PlannedFixture) bool { return d.neverPassed(fixture, schemas.Candidate) }
	return !slices.ContainsFunc(d.Metrics, isInDoubt) && !slices.ContainsFunc(d.manifest.Fixtures, isUnpassed)
}

// counted lists the trials on which the arms are compared. Once the rounds have ended, later ones are left out.
func (d *decision) counted(fixture schemas.PlannedFixture, arm string) []*schemas.Trial {
	trials := d.trialsOf(fixture.ID, arm)
	if !d.look.isComplete {
		return trials
	}
	return upToRepeat(trials, repeatsBy(d.manifest, d.look.round, fixture, arm))
}
