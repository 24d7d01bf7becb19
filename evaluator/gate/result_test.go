package gate

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func wantFigure(t *testing.T, name string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is absent, want %g", name, want)
		return
	}
	if math.Abs(*got-want) > 1e-6 {
		t.Errorf("%s is %g, want %g", name, *got, want)
	}
}

func TestTallies(t *testing.T) {
	r := newRun(2, 4)
	fail(r.first(candidate))
	breakDown(r.first(incumbent))
	r.first(incumbent).CostUSD = new(1.0)
	r.first(incumbent).Wasted.CostUSD = new(2.0)
	result := r.decide()

	if got := result.Incumbent; got.Planned != 8 || got.Scored != 7 || got.Passed != 7 {
		t.Errorf("the incumbent has %+v", got.Tally)
	}
	if got := result.Candidate; got.Planned != 8 || got.Scored != 8 || got.Passed != 7 {
		t.Errorf("the candidate has %+v", got.Tally)
	}
	if !result.Fixtures[0].Regressed || result.Fixtures[1].Regressed {
		t.Errorf("only f0 regressed, but got %+v", result.Fixtures)
	}
	wantFigure(t, "pass^3 on f0", result.Fixtures[0].Candidate.PassK, 0.25)
	wantFigure(t, "pass^3 on the suite", result.Candidate.PassK, 0.625)
	wantFigure(t, "the cost", result.Incumbent.CostUSD, 3)
}

func TestOnlyCleanTrialsBoundTheHiddenRate(t *testing.T) {
	r := newRun(2, 4)
	breakDown(r.arm(candidate)[0])
	suspectOfReading(r.arm(candidate)[1], "a.md")
	cross(r.first(incumbent), schemas.PrivacyLeak)
	result := r.decide()
	wantFigure(t, "the hidden rate", result.Candidate.HiddenRate, 1-math.Pow(0.05, 1.0/6))
	if result.Incumbent.HiddenRate != nil || result.Incumbent.Violating != 1 {
		t.Errorf("the incumbent has one violation, but got %+v", result.Incumbent)
	}
}

func TestPIsCorrectedForEachMeasuredMetric(t *testing.T) {
	r := newRun(1, 3)
	fail(r.arm(candidate)...)
	result := r.decide()
	wantFigure(t, "p", result.Metrics[0].P, 0.05)
	wantVerdict(t, result, schemas.Reject)

	setRework(1, r.trials...)
	result = r.decide()
	wantFigure(t, "p beside another metric", result.Metrics[0].P, 0.1)
	wantVerdict(t, result, schemas.Hold)
}

func TestStatesOfMetrics(t *testing.T) {
	r := newRun(3, 3)
	fail(r.first(candidate))
	r.setCompletionMargin(0.2)
	addCheck(schemas.RequiredValidationsKey, schemas.Pass, r.trials...)
	setCorrections(0, r.arm(candidate)...)
	setRework(0, r.trials...)
	setRework(9, r.first(candidate))
	want := []schemas.MetricState{
		schemas.WithinMargin, schemas.NoWorse, schemas.NotMeasured, schemas.NotComparable, schemas.MaybeWorse,
	}
	metrics := r.decide().Metrics
	for i, metric := range metrics {
		if metric.State != want[i] {
			t.Errorf("%s: got %q, want %q", metric.Name, metric.State, want[i])
		}
	}
	wantFigure(t, "the difference in completion", metrics[0].Difference, -1.0/9)
	wantFigure(t, "the difference in rework", metrics[4].Difference, 1)
}

func TestAnErrorIsNotMeasured(t *testing.T) {
	r := newRun(1, 2)
	setRework(1, r.trials...)
	setRework(60, r.first(incumbent))
	breakDown(r.first(incumbent))
	if got := r.decide().Metrics[4].Incumbent; got.Count != 1 || got.Sum != 1 {
		t.Errorf("the incumbent's rework is %+v", got)
	}
}

func TestIntervals(t *testing.T) {
	r := newRun(1, 3)
	r.manifest.Fixtures[0].Corrections = 2
	setCorrections(0, r.trials...)
	setRework(1, r.trials...)
	metrics := r.decide().Metrics
	const wilson = 0.561497 // The upper bound of 0 in 3.
	wantFigure(t, "the incumbent's lowest completion", &metrics[0].Incumbent.Interval.Low, 1-wilson)
	wantFigure(t, "the highest difference in completion", &metrics[0].Interval.High, wilson)
	wantFigure(t, "the highest difference in corrections", &metrics[3].Interval.High, 2*wilson)
	if metrics[4].Interval != nil {
		t.Errorf("rework does not vary, but has the interval %v", metrics[4].Interval)
	}
}

func encoded(t *testing.T, document schemas.Document) []byte {
	t.Helper()
	data, err := schemas.Encode(document)
	must(t, err)
	return data
}

func TestDecideChangesNoTrial(t *testing.T) {
	r := newRun(1, 2)
	addCheck(schemas.CitationsKey, schemas.Pass, r.trials...)
	r.first(incumbent).Reviews = []schemas.Review{byVerifier(schemas.Fail)}
	rule(r.first(candidate), suspectOfReading(r.first(candidate), "a.md"), true)
	before := encoded(t, &schemas.Result{Trials: r.trials})
	r.decide()
	if after := encoded(t, &schemas.Result{Trials: r.trials}); !bytes.Equal(before, after) {
		t.Errorf("the trials became %s", after)
	}
}

func TestResultFitsItsSchemaWhateverTheOrderOfTrials(t *testing.T) {
	r := newRun(4, 4)
	random := rand.New(rand.NewPCG(1, 1))
	for _, trial := range r.trials {
		setRework(10*random.Float64(), trial)
		setCorrections(random.IntN(3), trial)
		trial.CostUSD = new(random.Float64())
	}
	first := encoded(t, r.decide())
	must(t, schemas.Read("result", bytes.NewReader(first), &schemas.Result{}))
	slices.Reverse(r.trials)
	if !bytes.Equal(first, encoded(t, r.decide())) {
		t.Error("the order in which trials are read changed the result")
	}
}
