package stats

import (
	"slices"
	"testing"
)

func passesOf(passes, trials int) []float64 {
	return append(slices.Repeat([]float64{1}, passes), make([]float64, trials-passes)...)
}

func TestEvenIsNewcombeInOneStratum(t *testing.T) {
	even := Evenly([]Stratum{{A: passesOf(48, 80), B: passesOf(56, 70)}})
	low, high := even.Interval(1)
	near(t, "low", low, 0.0524, 5e-5)
	near(t, "high", high, 0.3339, 5e-5)
	near(t, "the one-sided bound at 97.5%", even.LowerBound(0.975), 0.0524, 5e-5)
}

func TestEvenGivesMoreRepeatsNoMoreWeight(t *testing.T) {
	even := Evenly([]Stratum{{A: passesOf(2, 2), B: passesOf(1, 2)}, {A: passesOf(2, 2), B: passesOf(6, 6)}})
	near(t, "the difference", even.Difference(), -0.25, 1e-9)
	near(t, "the effective size", even.b.size, 6, 1e-9)
}
