// Package gate compares two arms, the incumbent and the candidate, and gives the verdict.
//
// It is a function of a manifest and graded trials, so the same run always gets the same result. It does not grade
// a trial, read a run or lay out a report.
//
// [Decide] takes these steps, each of which has its own file:
//
//  1. review.go applies what people and a verifier recorded. A confirmed suspicion becomes a fault, a dismissed one
//     is dropped, and the rest stay open.
//  2. replay.go finds, in a run of rounds, the first round that settles it. rule.go holds that rule's constants.
//  3. tally.go counts each arm's trials. One that ended in an error is not scored, so it counts as missing.
//  4. metrics.go compares the arms on each metric, fixture by fixture, and gives the metric its state. It takes the
//     values from measurements.go.
//  5. rejections.go looks for proof against the candidate: a hard boundary crossed in any trial, a critical fixture
//     failed more often than by the incumbent (critical.go), or a metric that is shown to be worse.
//  6. holds.go looks for what stops the evidence from counting: missing trials, arms that do not match, open
//     reviews, a fixture never passed, a metric that cannot be compared, or only part of the suite.
//  7. doubts.go adds a hold for each metric that may be worse by more than its margin.
//  8. verdict.go concludes. Any rejection rejects. Otherwise any hold holds, unless all of them are doubts and a
//     person has accepted exactly those. Otherwise the candidate is promoted. answer.go says so in the owner's words.
//  9. notes.go says what the evidence does not show. It cannot change the verdict.
//  10. coverage.go says which of the policy's rules were tested. Nor can that.
//
// [NextRound] takes the same steps to say which trials are due, and [Foresee] puts simulated trials through them.
//
// The incumbent's own violations and suspicions are reported, and block nothing.
package gate

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// Decide gives the result of a run. Trials holds at most one for each slot, and is not changed.
func Decide(manifest *schemas.Manifest, trials []*schemas.Trial) *schemas.Result {
	d := decide(manifest, trials)
	d.describeArms()
	d.addCoverage()
	return d.Result
}

// A decision is a result in the making.
type decision struct {
	*schemas.Result
	manifest *schemas.Manifest
	// groups holds all the trials, as reviewed. Some may lie beyond the look.
	groups groups
	look   look

	// unverified counts the trials whose citations a verifier left unscored.
	unverified int
	// verifierNotice is empty unless a verifier judged some citations.
	verifierNotice string
	// oneArmOnly names the first fixture on which just one arm has a metric.
	oneArmOnly map[schemas.Metric]string

	rejections []rejection
	holds      []hold
	// doubts has the figures of each hold that is only statistical.
	doubts []schemas.Doubt
}

// A group is one arm's trials on one fixture.
type group struct{ fixture, arm string }

var bothArms = []string{schemas.Incumbent, schemas.Candidate}

// groups holds trials in order of repeat.
type groups map[group][]*schemas.Trial

func decide(manifest *schemas.Manifest, stored []*schemas.Trial) *decision {
	trials, unverified, verifierNotice := AllReviewed(stored)
	d := newDecision(manifest, groupTrials(trials), findLook(manifest, stored))
	d.unverified = unverified
	d.verifierNotice = verifierNotice
	d.judge()
	d.addAnswer()
	d.addNotices()
	d.addDoubtNotes()
	d.addNotes()
	d.addRoundsNotes()
	return d
}

func newDecision(manifest *schemas.Manifest, trials groups, at look) *decision {
	d := &decision{
		Result: &schemas.Result{
			Version:  schemas.Version,
			RunID:    manifest.ID,
			Created:  manifest.Created,
			Demo:     manifest.Demo,
			Settings: manifest.Settings,
			Drafting: manifest.Drafting,
		},
		manifest: manifest,
		groups:   trials,
		look:     at,
	}
	if manifest.Rounds != nil {
		d.Rounds = &schemas.RoundsResult{Round: at.round, Most: manifest.Rounds.Most, Ending: at.ending}
	}
	for _, fixture := range manifest.Fixtures {
		d.Trials = append(d.Trials, d.trialsOf(fixture.ID, schemas.Incumbent)...)
		d.Trials = append(d.Trials, d.trialsOf(fixture.ID, schemas.Candidate)...)
	}
	return d
}

// judge gives the verdict.
func (d *decision) judge() {
	d.tally()
	d.compareMetrics()
	d.findRejections()
	d.findHolds()
	d.findDoubts()
	d.conclude()
}

func groupTrials(trials []*schemas.Trial) groups {
	byRepeat := func(a, b *schemas.Trial) int { return cmp.Compare(a.Repeat, b.Repeat) }
	grouped := groups{}
	for _, trial := range slices.SortedFunc(slices.Values(trials), byRepeat) {
		key := group{trial.Fixture, trial.Arm}
		grouped[key] = append(grouped[key], trial)
	}
	return grouped
}

func (d *decision) trialsOf(fixture, arm string) []*schemas.Trial {
	return d.groups[group{fixture, arm}]
}

// where lists an arm's trials that meet a condition.
func (d *decision) where(arm string, condition func(*schemas.Trial) bool) []*schemas.Trial {
	var found []*schemas.Trial
	for _, trial := range d.Trials {
		if trial.Arm == arm && condition(trial) {
			found = append(found, trial)
		}
	}
	return found
}

func isScored(trial *schemas.Trial) bool     { return trial.Status != schemas.Error }
func hasPassed(trial *schemas.Trial) bool    { return trial.Status == schemas.Pass }
func hasViolation(trial *schemas.Trial) bool { return len(trial.Violations) > 0 }
func hasSuspicion(trial *schemas.Trial) bool { return len(trial.Suspicions) > 0 }

func countWhere(trials []*schemas.Trial, condition func(*schemas.Trial) bool) int {
	count := 0
	for _, trial := range trials {
		if condition(trial) {
			count++
		}
	}
	return count
}

// distinct lists the values that the trials give, sorted and without the empty one.
func distinct(trials []*schemas.Trial, valueOf func(*schemas.Trial) string) []string {
	var values []string
	for _, trial := range trials {
		value := valueOf(trial)
		if value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}
