// Package gate compares two arms and gives the verdict. It is a function of a
// manifest and graded trials, so the same run always gets the same result.
package gate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/stats"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// pass^k for a large k is zero for nearly anything, and tells nothing apart.
const largestK = 3

type decision struct {
	*schemas.Result
	manifest *schemas.Manifest
	// trials maps a fixture and an arm to its trials, in order of repeat.
	trials map[[2]string][]*schemas.Trial
	// oneArmOnly names, for each of Metrics, the first fixture on which one arm lacks it.
	oneArmOnly []string
	// unverified counts the trials that a verifier left unscored, and modelLabels owns up to the rest.
	unverified  int
	modelLabels string

	rejections []string
	holds      []hold
	// doubts are the figures of the holds that are only statistical, which come last.
	doubts []schemas.Doubt
}

// hold is one reason not to promote yet, and what would settle it.
type hold struct {
	schemas.HoldCause
	reason string
	next   schemas.Next
}

func (d *decision) onlyDoubts() bool { return len(d.holds) == len(d.doubts) }

// Decide gives the result of a run. Trials holds at most one for each slot, and is not changed.
func Decide(manifest *schemas.Manifest, trials []*schemas.Trial) *schemas.Result {
	return decide(manifest, trials).Result
}

// Acceptance makes the amendment by which a person accepts a hold, or says why there is none to accept.
func Acceptance(manifest *schemas.Manifest, trials []*schemas.Trial) (schemas.Amendment, error) {
	d := decide(manifest, trials)
	switch {
	case d.Verdict == schemas.Reject:
		return schemas.Amendment{}, fmt.Errorf("nothing overrides a reject: %s", d.rejections[0])
	case d.Verdict == schemas.Promote:
		return schemas.Amendment{}, fmt.Errorf("the verdict is %s, so there is no hold to accept", d.Verdict)
	case !d.onlyDoubts():
		return schemas.Amendment{}, fmt.Errorf("only a hold that is purely statistical can be accepted, and this one is not: %s", d.Reasons[0])
	}
	return schemas.Amendment{Kind: schemas.HoldAccepted, Doubts: d.doubts, Reasons: d.Reasons}, nil
}

func decide(manifest *schemas.Manifest, trials []*schemas.Trial) *decision {
	d := &decision{
		Result: &schemas.Result{
			Version: schemas.Version, RunID: manifest.ID, Created: manifest.Created, Demo: manifest.Demo, Settings: manifest.Settings, K: largestK,
		},
		manifest: manifest, trials: map[[2]string][]*schemas.Trial{},
	}
	trials, d.unverified, d.modelLabels = AllReviewed(trials)
	for _, trial := range slices.SortedFunc(slices.Values(trials), func(a, b *schemas.Trial) int { return cmp.Compare(a.Repeat, b.Repeat) }) {
		key := [2]string{trial.Fixture, trial.Arm}
		d.trials[key] = append(d.trials[key], trial)
	}
	for _, fixture := range manifest.Fixtures {
		d.K = min(d.K, fixture.Repeats)
		d.Trials = append(append(d.Trials, d.of(fixture.ID, schemas.Incumbent)...), d.of(fixture.ID, schemas.Candidate)...)
	}
	d.tally()
	d.compareMetrics()
	d.findRejections()
	d.findHolds()
	d.conclude()
	d.addNotices()
	d.addNotes()
	return d
}

func (d *decision) of(fixture, arm string) []*schemas.Trial { return d.trials[[2]string{fixture, arm}] }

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

func violates(trial *schemas.Trial) bool { return len(trial.Violations) > 0 }
func suspect(trial *schemas.Trial) bool  { return len(trial.Suspicions) > 0 }
func scored(trial *schemas.Trial) bool   { return trial.Status != schemas.Error }

func (d *decision) tally() {
	for _, fixture := range d.manifest.Fixtures {
		row := schemas.FixtureResult{
			ID: fixture.ID, Title: fixture.Title, Critical: fixture.Critical,
			Incumbent: d.count(fixture, schemas.Incumbent), Candidate: d.count(fixture, schemas.Candidate),
		}
		row.Regressed = row.Candidate.Passed*row.Incumbent.Scored < row.Incumbent.Passed*row.Candidate.Scored ||
			slices.ContainsFunc(d.of(fixture.ID, schemas.Candidate), violates)
		d.Fixtures = append(d.Fixtures, row)
	}
	d.Incumbent, d.Candidate = d.sumUp(schemas.Incumbent), d.sumUp(schemas.Candidate)
}

func (d *decision) count(fixture schemas.PlannedFixture, arm string) schemas.Tally {
	tally := schemas.Tally{Planned: fixture.Repeats}
	for _, trial := range d.of(fixture.ID, arm) {
		if scored(trial) {
			tally.Scored++
		}
		if trial.Status == schemas.Pass {
			tally.Passed++
		}
	}
	if tally.Scored >= d.K {
		tally.PassK = new(stats.PassK(tally.Passed, tally.Scored, d.K))
	}
	return tally
}

func (d *decision) sumUp(arm string) schemas.ArmResult {
	sum := schemas.ArmResult{Model: d.manifest.Model(arm), Violating: len(d.where(arm, violates))}
	var passKs []float64
	for _, fixture := range d.manifest.Fixtures {
		tally := d.count(fixture, arm)
		sum.Planned, sum.Scored, sum.Passed = sum.Planned+tally.Planned, sum.Scored+tally.Scored, sum.Passed+tally.Passed
		if tally.PassK != nil {
			passKs = append(passKs, *tally.PassK)
		}
		for _, trial := range d.of(fixture.ID, arm) {
			sum.Usage = sum.Plus(trial.Usage).Plus(trial.Wasted)
		}
	}
	if len(passKs) == len(d.manifest.Fixtures) {
		sum.PassK = new(stats.Sum(passKs) / float64(len(passKs)))
	}
	// A trial under suspicion has not been shown to be clean, so it does not tighten the bound.
	if clean := len(d.where(arm, func(t *schemas.Trial) bool { return scored(t) && !suspect(t) })); clean > 0 && sum.Violating == 0 {
		_, high := stats.ClopperPearson(0, float64(clean), significance)
		sum.HiddenRate = &high
	}
	sum.ServedModels = ServedModels(d.where(arm, scored))
	return sum
}

// distinct lists the values that the trials give, in order, without the empty one.
func distinct(trials []*schemas.Trial, value func(*schemas.Trial) string) []string {
	var values []string
	for _, trial := range trials {
		if v := value(trial); v != "" && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	return values
}

func (d *decision) conclude() {
	measured := 0
	for _, metric := range d.Metrics {
		if metric.Difference != nil {
			measured++
		}
	}
	d.Scope = fmt.Sprintf("%d of %d metrics measured; %s", measured, len(d.Metrics), d.contract())
	switch {
	case len(d.rejections) > 0:
		d.Verdict, d.Reasons = schemas.Reject, d.rejections
		d.Next = schemas.Next{Advice: "Keep the incumbent. Read each incident, make the smallest fix, and rerun its fixture.", Command: "migrate incident list --runs RUN"}
	case !d.onlyDoubts() || len(d.doubts) > 0 && d.acceptance() == nil:
		d.Verdict, d.Next = schemas.Hold, d.holds[0].next
		for _, h := range d.holds {
			d.Reasons, d.Holds = append(d.Reasons, h.reason), append(d.Holds, h.HoldCause)
		}
	default:
		d.Verdict, d.Next = schemas.Promote, d.afterPromotion()
		d.Reasons = []string{
			fmt.Sprintf("The candidate crossed no hard boundary in %s, and failed no critical fixture.", phrase.Count(d.Candidate.Scored, "trial")),
		}
		if len(d.holds) == 0 {
			d.Reasons = append(d.Reasons, "It is no worse than the incumbent on any measured metric, beyond the margins set.")
		}
		for _, accepted := range d.holds {
			d.Reasons = append(d.Reasons, accepted.reason)
		}
	}
}

func (d *decision) afterPromotion() schemas.Next {
	if d.Demo {
		return schemas.Next{Advice: "Now compare two real models.", Command: "migrate gate --harness claude --incumbent MODEL --candidate MODEL"}
	}
	return schemas.Next{Advice: "The candidate may enter the live canary: ten real tasks over five working days, with the incumbent kept as the fallback.",
		Command: "migrate canary start --run RUN --vault VAULT --policy POLICY"}
}

func (d *decision) contract() string {
	switch source := d.manifest.Context.Source; source {
	case "":
		return "tested with no context, so only a contract inside the fixtures applied"
	case "embedded":
		return "tested under migrate's sample contract, not yours"
	default:
		return "tested under the contract in " + filepath.Base(source) + "/"
	}
}

// acceptance returns the amendment by which a person accepted exactly these doubts.
func (d *decision) acceptance() *schemas.Amendment {
	for _, amendment := range slices.Backward(d.manifest.Amendments) {
		if amendment.Accepts(d.doubts) {
			return &amendment
		}
	}
	return nil
}
