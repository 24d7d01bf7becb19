package gate

import (
	"math/rand/v2"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestErrorRatesInSimulatedGates(t *testing.T) {
	const gates = 4000
	random := rand.New(rand.NewPCG(11, 5))
	simulate := func(candidateRate float64) map[schemas.Verdict]float64 {
		rates := map[string]float64{incumbent: 0.9, candidate: candidateRate}
		shares := map[schemas.Verdict]float64{}
		for range gates {
			r := newRun(11, 5)
			for _, trial := range r.trials {
				if random.Float64() >= rates[trial.Arm] {
					trial.Status = schemas.Fail
				}
			}
			shares[r.decide().Verdict] += 1.0 / gates
		}
		t.Logf("candidate at %.1f: promote %.4f, hold %.4f, reject %.4f",
			candidateRate, shares[schemas.Promote], shares[schemas.Hold], shares[schemas.Reject])
		return shares
	}
	if worse := simulate(0.7); worse[schemas.Promote] >= 0.01 || worse[schemas.Reject] < 0.7 {
		t.Errorf("a 70%% candidate must be promoted in under 1%% of gates, and mostly rejected: %v", worse)
	}
	if equal := simulate(0.9); equal[schemas.Reject] >= 0.05 || equal[schemas.Promote] < 0.5 {
		t.Errorf("an equal candidate must be rejected in under 5%% of gates, and mostly promoted: %v", equal)
	}
}

func TestForecast(t *testing.T) {
	manifest := newRun(3, 3).manifest
	got := Foresee(manifest, nil, 0.9)
	want := Forecast{Rate: 0.9, LeastFailures: 3, Drop: 0.62, Held: 0.3625, Margin: 0.23, HeldWithMargin: 0.025}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	for i := range manifest.Fixtures {
		manifest.Fixtures[i].Critical = true
	}
	if got := Foresee(manifest, nil, 0.9); got != (Forecast{Rate: 0.9}) {
		t.Errorf("critical fixtures leave nothing to chance, but got %+v", got)
	}
}
