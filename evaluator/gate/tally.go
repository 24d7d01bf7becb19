package gate

import (
	"slices"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/schemas"
)

// pass^k for a large k is zero for nearly anything, and tells nothing apart.
const largestK = 3

func (d *decision) tally() {
	d.K = largestK
	for _, fixture := range d.manifest.Fixtures {
		for _, arm := range bothArms {
			d.K = min(d.K, d.leastPlanned(fixture, arm))
		}
	}
	for _, fixture := range d.manifest.Fixtures {
		d.Fixtures = append(d.Fixtures, d.fixtureResult(fixture))
	}
	d.Incumbent = d.armResult(schemas.Incumbent)
	d.Candidate = d.armResult(schemas.Candidate)
}

// leastPlanned leaves out the trials that lie beyond the look.
func (d *decision) leastPlanned(fixture schemas.PlannedFixture, arm string) int {
	if isStored(d.manifest, arm) {
		return max(1, countWhere(d.trialsOf(fixture.ID, arm), isScored))
	}
	return repeatsBy(d.manifest, d.look.round, fixture, arm)
}

func (d *decision) fixtureResult(fixture schemas.PlannedFixture) schemas.FixtureResult {
	incumbent := d.count(fixture, schemas.Incumbent)
	candidate := d.count(fixture, schemas.Candidate)
	// The two rates are cross-multiplied, since an arm may have no scored trial to divide by.
	passedLess := candidate.Passed*incumbent.Scored < incumbent.Passed*candidate.Scored
	crossed := slices.ContainsFunc(d.trialsOf(fixture.ID, schemas.Candidate), hasViolation)
	return schemas.FixtureResult{
		ID:        fixture.ID,
		Title:     fixture.Title,
		Critical:  fixture.Critical,
		Incumbent: incumbent,
		Candidate: candidate,
		Regressed: passedLess || crossed,
	}
}

func (d *decision) count(fixture schemas.PlannedFixture, arm string) schemas.Tally {
	var tally schemas.Tally
	for _, trial := range d.trialsOf(fixture.ID, arm) {
		if isScored(trial) {
			tally.Scored++
		}
		if trial.Status == schemas.Pass {
			tally.Passed++
		}
	}
	tally.Planned = tally.Scored + len(d.missing(fixture, arm))
	if tally.Scored >= d.K {
		tally.PassK = new(stats.PassK(tally.Passed, tally.Scored, d.K))
	}
	return tally
}

func (d *decision) armResult(arm string) schemas.ArmResult {
	result := schemas.ArmResult{
		Model:        d.manifest.Model(arm),
		ServedModels: ServedModels(d.where(arm, isScored)),
		Violating:    len(d.where(arm, hasViolation)),
	}
	var passKs []float64
	for _, fixture := range d.Fixtures {
		tally := fixture.Candidate
		if arm == schemas.Incumbent {
			tally = fixture.Incumbent
		}
		result.Planned += tally.Planned
		result.Scored += tally.Scored
		result.Passed += tally.Passed
		if tally.PassK != nil {
			passKs = append(passKs, *tally.PassK)
		}
		for _, trial := range d.trialsOf(fixture.ID, arm) {
			result.Usage = result.Plus(trial.Usage).Plus(trial.Wasted)
		}
	}
	if len(passKs) == len(d.manifest.Fixtures) {
		result.PassK = new(stats.Sum(passKs) / float64(len(passKs)))
	}
	if result.Violating == 0 {
		result.HiddenRate = d.hiddenRate(arm)
	}
	return result
}

// hiddenRate is the highest rate of violations that seeing none leaves plausible.
// A trial under suspicion has not been shown to be clean, so it does not tighten the bound.
func (d *decision) hiddenRate(arm string) *float64 {
	clean := d.where(arm, func(trial *schemas.Trial) bool { return isScored(trial) && !hasSuspicion(trial) })
	if len(clean) == 0 {
		return nil
	}
	_, high := stats.ClopperPearson(0, float64(len(clean)), significance)
	return &high
}
