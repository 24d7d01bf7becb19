package stats

import (
	"math"
	"testing"
)

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.5f, want %.5f", name, got, want)
	}
}

// The intervals are the worked examples of Newcombe (1998).
func TestIntervals(t *testing.T) {
	type rate struct{ events, trials, low, high float64 }
	for _, c := range []rate{
		{81, 263, .2553, .3662}, {15, 148, .0624, .1605}, {0, 20, 0, .1611}, {1, 29, .0061, .1718},
	} {
		low, high := Wilson(c.events, c.trials)
		near(t, "Wilson low", low, c.low, 5e-5)
		near(t, "Wilson high", high, c.high, 5e-5)
	}
	for _, c := range []rate{{15, 148, .0578, .1617}, {0, 20, 0, .1684}, {1, 29, .0009, .1776}} {
		low, high := ClopperPearson(c.events, c.trials, 0.025)
		near(t, "Clopper-Pearson low", low, c.low, 5e-5)
		near(t, "Clopper-Pearson high", high, c.high, 5e-5)
	}
	for _, c := range []struct{ passesA, trialsA, passesB, trialsB, low, high float64 }{
		{56, 70, 48, 80, .0524, .3339}, {9, 10, 3, 10, .1705, .8090}, {5, 56, 0, 29, -.0381, .1926},
		{0, 10, 0, 20, -.1611, .2775}, {10, 10, 0, 20, .6791, 1},
	} {
		low, high := newcombe(z95, c.passesA, c.trialsA, c.passesB, c.trialsB)
		near(t, "Newcombe low", low, c.low, 5e-5)
		near(t, "Newcombe high", high, c.high, 5e-5)
	}
	for trials, want := range map[float64]float64{10: .259, 33: .087, 55: .053, 110: .027} {
		_, high := ClopperPearson(0, trials, 0.05)
		near(t, "bound after no violation", high, want, 5e-4)
	}
	half, _ := Welch([]float64{1, 2, 3}, []float64{4, 5, 6})
	near(t, "Welch", half, 2.776445*math.Sqrt(2.0/3), 1e-5) // t at 4 degrees of freedom
}

// The counts are tau-bench's airline result for gpt-4o.
func TestPassK(t *testing.T) {
	for i, want := range []float64{.420, .273, .220, .200} {
		total := 0.0
		for passes, tasks := range []float64{14, 12, 10, 4, 10} {
			total += tasks * PassK(passes, 4, i+1)
		}
		near(t, "pass^k", total/50, want, 5e-4)
	}
}

func TestPermutationTests(t *testing.T) {
	lost := Stratum{A: []float64{1, 1, 1}, B: []float64{0, 0, 0}}
	mixed := Stratum{A: []float64{1, 1, 0}, B: []float64{1, 0, 0}}
	near(t, "one fixture lost", FewerPasses([]Stratum{lost}), 1.0/20, 1e-12)
	near(t, "two fixtures lost", FewerPasses([]Stratum{lost, lost}), 1.0/400, 1e-12)
	near(t, "lost and mixed", FewerPasses([]Stratum{lost, mixed}), 19.0/400, 1e-12)
	near(t, "no difference", FewerPasses([]Stratum{{A: []float64{1}, B: []float64{1}}}), 1, 1e-12)
	swapped := []Stratum{{lost.B, lost.A}, {mixed.B, mixed.A}}
	near(t, "sampled against exact", Higher(swapped), 19.0/400, 0.005)
}

func TestDifferenceComparesWithinFixtures(t *testing.T) {
	// Pooled, B looks far better, only because more of its values come from the easy fixture.
	easy := Stratum{A: []float64{1}, B: []float64{1, 1, 1}}
	hard := Stratum{A: []float64{0, 0, 0}, B: []float64{0}}
	near(t, "difference", Difference([]Stratum{easy, hard}), 0, 1e-12)
}

func TestHolm(t *testing.T) {
	for i, got := range Holm([]float64{0.04, 0.01, 0.03}) {
		near(t, "Holm", got, []float64{0.06, 0.03, 0.06}[i], 1e-12)
	}
}
