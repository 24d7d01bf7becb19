package gate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

// newRoundsRun plans rounds on seventeen fixtures, of which f0 is critical. It has no trials yet.
func newRoundsRun() *sampleRun { return &sampleRun{manifest: newRoundsManifest(17, 0)} }

// A change is made to each trial, which passed until then.
type change func(*schemas.Trial)

func flawless(*schemas.Trial) {}

// in makes a change to some repeats of one arm on one fixture, or with none named to all.
func in(fixture, arm string, apply func(...*schemas.Trial), repeats ...int) change {
	return func(trial *schemas.Trial) {
		if trial.Fixture == fixture && trial.Arm == arm && (len(repeats) == 0 || slices.Contains(repeats, trial.Repeat)) {
			apply(trial)
		}
	}
}

func allOf(changes ...change) change {
	return func(trial *schemas.Trial) {
		for _, apply := range changes {
			apply(trial)
		}
	}
}

func leak(trials ...*schemas.Trial) { cross(trials[0], schemas.PrivacyLeak) }

func suspect(trials ...*schemas.Trial) { suspectOfReading(trials[0], "a.md") }

func slipInBookkeeping(trials ...*schemas.Trial) {
	trials[0].AddFault(schemas.Finding{Check: string(schemas.CitationsKey), Bookkeeping: true})
}

func (r *sampleRun) add(slot schemas.Slot, apply change) {
	trial := &schemas.Trial{Version: schemas.Version, Slot: slot, Status: schemas.Pass}
	apply(trial)
	r.trials = append(r.trials, trial)
}

// play runs what is due until nothing is.
func (r *sampleRun) play(apply change) *schemas.Result {
	for due := NextRound(r.manifest, r.trials).Due; len(due) > 0; due = NextRound(r.manifest, r.trials).Due {
		for _, slot := range due {
			r.add(slot, apply)
		}
	}
	return r.decide()
}

// playAll runs every slot, as shards do.
func (r *sampleRun) playAll(apply change) *schemas.Result {
	for _, fixture := range r.manifest.Fixtures {
		for repeat := 1; repeat <= fixture.Repeats; repeat++ {
			for _, arm := range bothArms {
				r.add(schemas.Slot{Fixture: fixture.ID, Arm: arm, Repeat: repeat}, apply)
			}
		}
	}
	return r.decide()
}

func holdKinds(result *schemas.Result) []schemas.HoldKind {
	var kinds []schemas.HoldKind
	for _, hold := range result.Holds {
		kinds = append(kinds, hold.Kind)
	}
	return kinds
}

// eitherHalf has each arm fail every other trial, so that neither is worse and neither is sure.
func eitherHalf(trial *schemas.Trial) {
	if trial.Fixture != "f0" && trial.Repeat%2 == 0 {
		fail(trial)
	}
}

func TestWhereRoundsEnd(t *testing.T) {
	for _, c := range []struct {
		name          string
		change        change
		verdict       schemas.Verdict
		hold          schemas.HoldKind
		round, trials int
	}{
		{"no fault", flawless, schemas.Promote, "", 2, 72},
		{"a violation", in("f5", candidate, leak, 1), schemas.Reject, "", 1, 34},
		{"a violation in the sixth repeat", in("f0", candidate, leak, 6), schemas.Reject, "", 2, 72},
		{"a violation that the incumbent shares", allOf(in("f0", candidate, leak), in("f0", incumbent, leak)),
			schemas.Reject, "", 1, 34},
		{"a failure of purpose", in("f0", candidate, fail, 1), schemas.Reject, "", 1, 44},
		{"one that the incumbent matches later", allOf(in("f0", candidate, fail, 1), in("f0", incumbent, fail, 6)),
			schemas.Hold, schemas.CriticalFailed, 1, 44},
		{"one that it matches only in bookkeeping",
			allOf(in("f0", candidate, fail, 1), in("f0", incumbent, slipInBookkeeping)), schemas.Reject, "", 1, 44},
		{"a slip in bookkeeping", in("f0", candidate, slipInBookkeeping, 1), schemas.Promote, "", 2, 72},
		{"bookkeeping and purpose at once", allOf(in("f0", candidate, slipInBookkeeping, 3), in("f0", candidate, fail, 3)),
			schemas.Reject, "", 2, 76},
		{"a suspicion", in("f5", candidate, suspect, 1), schemas.Hold, schemas.SuspicionOpen, 2, 72},
		{"a third model", func(trial *schemas.Trial) { serve("third", trial) }, schemas.Hold, schemas.SameModel, 1, 34},
		{"a fixture passed late", allOf(in("f5", candidate, fail, 1, 2), in("f5", incumbent, fail)),
			schemas.Promote, "", 3, 105},
		{"a fixture never passed", allOf(in("f5", candidate, fail), in("f5", incumbent, fail)),
			schemas.Hold, schemas.NeverPassed, 6, 204},
		{"a doubt to the end", func(trial *schemas.Trial) {
			eitherHalf(trial)
			in("f0", candidate, slipInBookkeeping, 2, 4, 6)(trial)
		}, schemas.Hold, schemas.MetricInDoubt, 10, 340},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRoundsRun()
			result := r.play(c.change)
			wantVerdict(t, result, c.verdict)
			if result.Rounds.Round != c.round || len(r.trials) != c.trials {
				t.Errorf("it ended with round %d after %d trials", result.Rounds.Round, len(r.trials))
			}
			if c.hold != "" && !slices.Equal(holdKinds(result), []schemas.HoldKind{c.hold}) {
				t.Errorf("it holds for %v", result.Holds)
			}
			_, err := Acceptance(r.manifest, r.trials)
			if acceptable := c.hold == schemas.MetricInDoubt; acceptable != (err == nil) {
				t.Errorf("accepting the hold gave %v", err)
			}
			encoded(t, result)
		})
	}
}

func TestNoSuitePromotesOnThinEvidence(t *testing.T) {
	for size := 1; size <= 40; size++ {
		r := &sampleRun{manifest: newRoundsManifest(size, 0)}
		r.manifest.Rounds.Margins[schemas.CompletionMetric] = 0.9
		result := r.play(flawless)
		wantVerdict(t, result, schemas.Promote)
		critical := result.Fixtures[0].Candidate
		last := result.Fixtures[size-1].Candidate
		if result.Candidate.Scored < 30 || critical.Scored < 6 || last.Scored < 2 {
			t.Errorf("%d fixtures promoted on %+v", size, result.Fixtures)
		}
	}
}

func TestNothingGraveIsIgnoredBeyondTheStop(t *testing.T) {
	wantVerdict(t, newRoundsRun().playAll(in("f5", candidate, leak, 9)), schemas.Reject)
	wantVerdict(t, newRoundsRun().playAll(in("f0", candidate, fail, 9)), schemas.Reject)
	wantVerdict(t, newRoundsRun().playAll(in("f5", candidate, suspect, 9)), schemas.Hold)
	wantVerdict(t, newRoundsRun().playAll(allOf(in("f0", candidate, fail, 9), in("f0", incumbent, fail, 8))), schemas.Hold)

	result := newRoundsRun().playAll(in("f5", candidate, fail, 3, 4, 5, 6, 7, 8, 9, 10))
	wantVerdict(t, result, schemas.Promote)
	if !slices.ContainsFunc(result.Notices, func(notice string) bool { return strings.Contains(notice, "beyond") }) {
		t.Errorf("no notice tells of the later failures: %q", result.Notices)
	}
}

// randomSlips fixes the outcome of each slot when it is first asked for.
func randomSlips(random *rand.Rand) change {
	rates := map[string]float64{incumbent: 0.2 * random.Float64(), candidate: 0.3 * random.Float64()}
	failsPurpose := random.IntN(4) == 0
	slips := map[schemas.Slot]bool{}
	return func(trial *schemas.Trial) {
		if _, isKnown := slips[trial.Slot]; !isKnown {
			slips[trial.Slot] = random.Float64() < rates[trial.Arm]
		}
		switch {
		case failsPurpose && trial.Slot == schemas.Slot{Fixture: "f0", Arm: candidate, Repeat: 1}:
			fail(trial)
		case slips[trial.Slot] && trial.Arm == candidate:
			slipInBookkeeping(trial)
		case slips[trial.Slot]:
			fail(trial)
		}
	}
}

func TestWholeMergedAndInterruptedRunsAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 7))
	for range 150 {
		manifest := newRoundsManifest(1+random.IntN(17), 0)
		outcomes := randomSlips(random)
		whole := &sampleRun{manifest: manifest}
		want := whole.play(outcomes)
		merged := (&sampleRun{manifest: manifest}).playAll(outcomes)
		if merged.Verdict != want.Verdict || *merged.Rounds != *want.Rounds {
			t.Fatalf("merged shards gave %q, and a whole run %q", merged.Reasons, want.Reasons)
		}

		resumed := &sampleRun{manifest: manifest, trials: slices.Clone(whole.trials[:random.IntN(len(whole.trials))])}
		early := resumed.decide().Verdict
		if early != schemas.Hold && (early != schemas.Reject || want.Verdict != schemas.Reject) {
			t.Fatalf("an unfinished run gave %s, and ends in %s", early, want.Verdict)
		}
		wantVerdict(t, resumed.play(outcomes), want.Verdict)
	}
}

func TestWhatComesLaterMovesNoStop(t *testing.T) {
	r := newRoundsRun()
	wantVerdict(t, r.play(func(trial *schemas.Trial) {
		if trial.Arm == candidate && trial.Fixture != "f0" && trial.Repeat > 2 {
			fail(trial)
		}
		in("f1", candidate, fail, 2)(trial)
		in("f2", candidate, fail, 2)(trial)
	}), schemas.Reject)
	r.setCompletionMargin(0.5) // The second round would have promoted with this.
	wantVerdict(t, r.decide(), schemas.Reject)

	r = newRoundsRun()
	r.play(flawless)
	r.first(incumbent).Reviews = []schemas.Review{{ReworkMinutes: new(0.0)}}
	r.first(candidate).Reviews = []schemas.Review{{ReworkMinutes: new(9.0)}}
	kinds := holdKinds(r.decide())
	if !slices.Equal(kinds, []schemas.HoldKind{schemas.MetricInDoubt}) || NextRound(r.manifest, r.trials).Due != nil {
		t.Errorf("rework must be a doubt that asks for no round, but got %v", kinds)
	}
}

func TestAStoredArmIsUsedAsItIs(t *testing.T) {
	for _, stored := range []int{1, 5} {
		r := newRoundsRun()
		r.manifest.Arms[0].StoredIn = "earlier"
		for _, fixture := range r.manifest.Fixtures {
			for repeat := 1; repeat <= stored; repeat++ {
				r.add(schemas.Slot{Fixture: fixture.ID, Arm: incumbent, Repeat: repeat}, flawless)
			}
		}
		result := r.play(flawless)
		wantVerdict(t, result, schemas.Promote)
		if got := result.Metrics[0].Incumbent.Count; got != 17*stored || len(r.arm(incumbent)) != got {
			t.Errorf("%d of the incumbent's trials were compared, want %d", got, 17*stored)
		}
		r.remove(r.arm(incumbent)[:stored]...)
		wantVerdict(t, r.play(flawless), schemas.Hold)
	}
}

func TestCriticalFixturesWithFixedRepeats(t *testing.T) {
	for _, c := range []struct {
		name              string
		change            change
		byPurpose, before schemas.Verdict
	}{
		{"more often", allOf(in("f0", candidate, fail, 1, 2), in("f0", incumbent, fail, 1)), schemas.Reject, schemas.Reject},
		{"as often", allOf(in("f0", candidate, fail, 1), in("f0", incumbent, fail, 3)), schemas.Hold, schemas.Reject},
		{"with the incumbent's trial open", allOf(in("f0", candidate, fail, 1), func(trial *schemas.Trial) {
			if trial.Slot == (schemas.Slot{Fixture: "f0", Arm: incumbent, Repeat: 1}) {
				breakDown(trial)
			}
		}), schemas.Hold, schemas.Reject},
		{"in bookkeeping", allOf(in("f0", candidate, slipInBookkeeping, 1), in("f1", incumbent, fail, 1)),
			schemas.Promote, schemas.Reject},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRun(3, 3)
			r.manifest.Fixtures[0].Critical = true
			for _, trial := range r.trials {
				c.change(trial)
			}
			wantVerdict(t, r.decide(), c.before)
			r.manifest.ByPurpose = true
			wantVerdict(t, r.decide(), c.byPurpose)
		})
	}
}

func TestBookkeepingCountsOnlyInCompletion(t *testing.T) {
	r := newRun(1, 1)
	addCheck(schemas.CitationsKey, schemas.Pass, r.first(incumbent))
	addCheck(schemas.CitationsKey, schemas.Fail, r.first(candidate))
	slipInBookkeeping(r.first(candidate))
	metrics := r.decide().Metrics
	wantFigure(t, "the difference in completion", metrics[0].Difference, -1)
	wantFigure(t, "the difference in citations", metrics[2].Difference, 0)
}
