package gate

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/vaultgate/migrate/schemas"
)

const (
	// A drop counts as detectable if this share of gates rejects it.
	power = 0.8
	// The margin that is suggested covers the loss of an equal candidate in this percentage of gates.
	coveredPercent = 95
	// mostFailuresTried ends the search for [Forecast.LeastFailures].
	mostFailuresTried = 30

	// A larger run is simulated fewer times, so that each arm has about simulatedTrials in all.
	simulatedTrials = 40_000
	fewestGates     = 20
	mostGates       = 400
)

// Forecast says what a run of some size can show about completion. It takes the
// critical fixtures always to pass, since one failure there rejects outright.
type Forecast struct {
	// Rate is how often the incumbent is assumed to pass the other fixtures.
	Rate float64 `json:"assumed_rate"`
	// LeastFailures is the fewest that could be shown as worse, against an incumbent with none.
	// It is 0 if no number could.
	LeastFailures int `json:"least_failures"`
	// Drop is the smallest fall from Rate that is rejected in four gates out of five. It is 0 if none is.
	Drop float64 `json:"detectable_drop"`
	// Held is how often an equal candidate is held: with the run's margin, and then with Margin.
	Held           float64 `json:"equal_held"`
	Margin         float64 `json:"mending_margin"`
	HeldWithMargin float64 `json:"equal_held_with_margin"`
}

// Foresee puts simulated gates, with a fixed seed, through [Decide].
// Each fixture's template has the checks that its trials will have.
func Foresee(planned *schemas.Manifest, templates map[string]schemas.Trial, rate float64) Forecast {
	s := newSimulation(planned, templates, rate)
	equal := s.gates(rate)
	margin := suggestedMargin(equal)
	return Forecast{
		Rate:           rate,
		LeastFailures:  s.leastFailures(),
		Drop:           s.detectableDrop(),
		Held:           shareOf(equal, schemas.Hold),
		Margin:         margin,
		HeldWithMargin: shareOf(s.withMargin(margin).gates(rate), schemas.Hold),
	}
}

type simulation struct {
	manifest      schemas.Manifest
	templates     map[string]schemas.Trial
	incumbentRate float64
}

// newSimulation takes out of the manifest whatever would hold a gate however its trials end.
func newSimulation(planned *schemas.Manifest, templates map[string]schemas.Trial, incumbentRate float64) simulation {
	manifest := *planned
	manifest.Suite.Size = len(manifest.Fixtures)
	manifest.Require = nil
	manifest.Amendments = nil
	manifest.Arms = []schemas.Arm{{Name: schemas.Incumbent, Model: "a"}, {Name: schemas.Candidate, Model: "b"}}
	return simulation{manifest: manifest, templates: templates, incumbentRate: incumbentRate}
}

func (s simulation) withMargin(margin float64) simulation {
	s.manifest.Margins = map[schemas.Metric]float64{schemas.CompletionMetric: margin}
	return s
}

// gate simulates one gate. It asks fails about each trial of each fixture that is not critical.
func (s simulation) gate(fails func(arm string) bool) *schemas.Result {
	var trials []*schemas.Trial
	for _, fixture := range s.manifest.Fixtures {
		for repeat := 1; repeat <= fixture.Repeats; repeat++ {
			for _, arm := range s.manifest.Arms {
				trial := s.templates[fixture.ID]
				trial.Slot = schemas.Slot{Fixture: fixture.ID, Arm: arm.Name, Repeat: repeat}
				trial.Status = schemas.Pass
				if !fixture.Critical && fails(arm.Name) {
					trial.Status = schemas.Fail
				}
				trials = append(trials, &trial)
			}
		}
	}
	result := Decide(&s.manifest, trials)
	result.Trials = nil // Hundreds of results are kept at once.
	return result
}

// gates simulates many gates in which each arm passes at its own rate.
func (s simulation) gates(candidateRate float64) []*schemas.Result {
	random := rand.New(rand.NewPCG(3, 4))
	fails := func(arm string) bool {
		if arm == schemas.Candidate {
			return random.Float64() >= candidateRate
		}
		return random.Float64() >= s.incumbentRate
	}
	trialsPerArm := 0
	for _, fixture := range s.manifest.Fixtures {
		trialsPerArm += fixture.Repeats
	}
	results := make([]*schemas.Result, min(mostGates, max(fewestGates, simulatedTrials/trialsPerArm)))
	for i := range results {
		results[i] = s.gate(fails)
	}
	return results
}

func (s simulation) leastFailures() int {
	for failures := 1; failures <= mostFailuresTried; failures++ {
		if s.gate(candidateFailsFirst(failures)).Verdict == schemas.Reject {
			return failures
		}
	}
	return 0
}

// candidateFailsFirst fails the candidate's first trials, and no others.
func candidateFailsFirst(count int) func(arm string) bool {
	failed := 0
	return func(arm string) bool {
		if arm != schemas.Candidate || failed == count {
			return false
		}
		failed++
		return true
	}
}

// detectableDrop searches in whole percentage points.
func (s simulation) detectableDrop() float64 {
	isDetected := func(points int) bool {
		return shareOf(s.gates(s.incumbentRate-float64(points)/100), schemas.Reject) >= power
	}
	most := int(math.Round(100 * s.incumbentRate))
	points := sort.Search(most+1, isDetected)
	if points > most {
		return 0
	}
	return float64(points) / 100
}

// suggestedMargin goes by gates in which the candidate is the incumbent's equal.
func suggestedMargin(equal []*schemas.Result) float64 {
	var losses []float64
	for _, result := range equal {
		for _, metric := range result.Metrics {
			if metric.Name == schemas.CompletionMetric {
				losses = append(losses, loss(metric))
			}
		}
	}
	slices.Sort(losses)
	return max(0, marginCovering(losses[len(losses)*coveredPercent/100]))
}

func shareOf(results []*schemas.Result, verdict schemas.Verdict) float64 {
	matching := 0
	for _, result := range results {
		if result.Verdict == verdict {
			matching++
		}
	}
	return float64(matching) / float64(len(results))
}
