package gate

import (
	"math"
	"testing"
)

func TestForecastOfFixedRepeats(t *testing.T) {
	manifest := newRun(3, 3).manifest
	got := Foresee(manifest, nil)
	if got.LeastFailures != 3 || got.Drop < 0.5 || got.Crossing != nil || got.Likely().Trials() != 18 {
		t.Errorf("got %+v", got)
	}
	if got.Held < 0.3 || got.HeldWithMargin > 0.1 {
		t.Errorf("a margin must clear most of the equal candidates that are held, but got %+v", got)
	}
}

func TestForecastOfRounds(t *testing.T) {
	manifest := newRoundsManifest(17, 0)
	got := Foresee(manifest, nil)
	if got.Likely() != Likely(manifest, nil) || got.Margin != 0.1 {
		t.Errorf("got %+v", got)
	}
	wantFigure(t, "the share of crossings that is caught", &got.Crossing.Reject, 1-math.Pow(2.0/3, 6))
}
