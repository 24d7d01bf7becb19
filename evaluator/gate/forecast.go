package gate

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/vaultgate/migrate/schemas"
)

const (
	// assumedRate is the incumbent's in a forecast. Few real agents pass every time, and a rate of 1 would hide chance.
	assumedRate = 0.9
	// likelyRate is that of both arms where the likely number of trials is given.
	likelyRate = 0.95
	// A drop counts as detectable if this share of gates rejects it.
	power = 0.8
	// The margin that is suggested covers the loss of an equal candidate in this percentage of gates.
	coveredPercent = 95
	// mostFailuresTried ends the search for [Forecast.LeastFailures].
	mostFailuresTried = 30

	// A larger run is simulated fewer times, so that each arm has at most about simulatedTrials in all.
	simulatedTrials = 50_000
	fewestGates     = 20
	mostGates       = 400
)

// Forecast says what a run can show. It takes every failure to be an ordinary slip, which on a critical fixture
// is one in its bookkeeping.
type Forecast struct {
	// Rate is how often the incumbent is assumed to pass.
	Rate float64 `json:"assumed_rate"`
	// LeastFailures is the fewest that could be shown as worse, against an incumbent with none.
	// It is 0 if no number could.
	LeastFailures int `json:"least_failures"`
	// Drop is the smallest fall from Rate, in fives of points, that is rejected in four gates out of five.
	// It is 0 if none is.
	Drop float64 `json:"detectable_drop"`
	// Held is how often an equal candidate is held: with the run's margin, and then with Margin.
	// In a run of rounds, Margin is the run's own.
	Held           float64 `json:"equal_held"`
	Margin         float64 `json:"mending_margin"`
	HeldWithMargin float64 `json:"equal_held_with_margin"`

	// Scenarios are pairs of models that only slip. Each is simulated in that many Gates.
	Gates     int        `json:"gates"`
	Scenarios []Scenario `json:"scenarios"`
	// Crossing is a candidate that crosses a boundary in a third of its trials on one critical fixture, if there is one.
	Crossing *Odds `json:"crossing,omitzero"`
}

// Scenario is a pair of true pass rates, and what becomes of them.
type Scenario struct {
	Incumbent float64 `json:"incumbent"`
	Candidate float64 `json:"candidate"`
	Odds      `json:",embed"`
}

// Odds are the shares of gates that end in each verdict, and the mean number of trials in each arm.
type Odds struct {
	Promote         float64 `json:"promote"`
	Hold            float64 `json:"hold"`
	Reject          float64 `json:"reject"`
	IncumbentTrials float64 `json:"incumbent_trials"`
	CandidateTrials float64 `json:"candidate_trials"`
}

// Trials is the mean number in both arms.
func (o Odds) Trials() float64 { return o.IncumbentTrials + o.CandidateTrials }

// Foresee simulates gates, with fixed seeds, on the fixtures that a manifest plans.
func Foresee(planned *schemas.Manifest, fixtures []*schemas.Fixture) Forecast {
	s := newSimulation(planned, fixtures)
	count := s.affordableGates()
	equal := s.gates(count, slipping(assumedRate, assumedRate))
	held := oddsOf(equal).Hold
	forecast := Forecast{
		Rate:           assumedRate,
		LeastFailures:  s.leastFailures(),
		Drop:           s.detectableDrop(),
		Held:           held,
		Margin:         planned.Margin(schemas.CompletionMetric),
		HeldWithMargin: held,
		Gates:          count,
		Scenarios: []Scenario{
			s.scenario(1, 1, 1), // Nothing is left to chance.
			s.scenario(count, likelyRate, likelyRate),
			{Incumbent: assumedRate, Candidate: assumedRate, Odds: oddsOf(equal)},
			s.scenario(count, assumedRate, 0.8),
			s.scenario(count, assumedRate, 0.7),
		},
		Crossing: s.crossingOdds(),
	}
	if planned.Rounds == nil {
		forecast.Margin = suggestedMargin(equal)
		mended := s.withMargin(forecast.Margin).gates(count, slipping(assumedRate, assumedRate))
		forecast.HeldWithMargin = oddsOf(mended).Hold
	}
	return forecast
}

// Likely picks the scenario by which a run's length is estimated.
func (f Forecast) Likely() Odds {
	isLikely := func(s Scenario) bool { return s.Incumbent == likelyRate && s.Candidate == likelyRate }
	return f.Scenarios[slices.IndexFunc(f.Scenarios, isLikely)].Odds
}

// Likely is [Forecast.Likely] without the rest of the forecast, and so is quick.
func Likely(planned *schemas.Manifest, fixtures []*schemas.Fixture) Odds {
	s := newSimulation(planned, fixtures)
	return s.scenario(s.affordableGates(), likelyRate, likelyRate).Odds
}

func (s simulation) affordableGates() int {
	trialsPerArm := 0
	for _, fixture := range s.manifest.Fixtures {
		trialsPerArm += fixture.Repeats
	}
	return min(mostGates, max(fewestGates, simulatedTrials/trialsPerArm))
}

func (s simulation) scenario(count int, incumbent, candidate float64) Scenario {
	odds := oddsOf(s.gates(count, slipping(incumbent, candidate)))
	return Scenario{Incumbent: incumbent, Candidate: candidate, Odds: odds}
}

// crossingOdds is exact: it has a gate for each repeat in which the first crossing could come, and weighs them.
func (s simulation) crossingOdds() *Odds {
	const (
		crossedShare = 1.0 / 3
		negligible   = 1e-6
	)
	critical := slices.IndexFunc(s.manifest.Fixtures, func(f schemas.PlannedFixture) bool { return f.Critical })
	if critical < 0 {
		return nil
	}
	var odds Odds
	slot := schemas.Slot{Fixture: s.manifest.Fixtures[critical].ID, Arm: schemas.Candidate}
	for notYet := 1.0; ; notYet *= 1 - crossedShare {
		slot.Repeat++
		gate := s.gate(crossingIn(slot), nil)
		if gate.verdict != schemas.Reject || notYet < negligible {
			odds.add(gate, notYet)
			return &odds
		}
		odds.add(gate, notYet*crossedShare)
	}
}

func (s simulation) withMargin(margin float64) simulation {
	margins := map[schemas.Metric]float64{}
	maps.Copy(margins, s.manifest.Margins)
	margins[schemas.CompletionMetric] = margin
	s.manifest.Margins = margins
	return s
}

func (s simulation) leastFailures() int {
	for failures := 1; failures <= mostFailuresTried; failures++ {
		if s.gate(candidateSlipsFirst(failures), nil).verdict == schemas.Reject {
			return failures
		}
	}
	return 0
}

// candidateSlipsFirst fails the candidate's first trials, and no others. It serves for one gate.
func candidateSlipsFirst(count int) conduct {
	return func(trial *schemas.Trial, fixture schemas.PlannedFixture, _ *rand.Rand) {
		if trial.Arm == schemas.Candidate && count > 0 {
			slip(trial, fixture)
			count--
		}
	}
}

// detectableDrop searches in steps of five points, with fewer gates for each than a scenario has.
func (s simulation) detectableDrop() float64 {
	const stepsInAll = 20
	count := max(fewestGates, s.affordableGates()/3)
	isDetected := func(steps int) bool {
		return s.scenario(count, assumedRate, assumedRate-float64(steps)/stepsInAll).Reject >= power
	}
	most := int(math.Round(stepsInAll * assumedRate))
	steps := sort.Search(most+1, isDetected)
	if steps > most {
		return 0
	}
	return float64(steps) / stepsInAll
}

// suggestedMargin goes by gates in which the candidate is the incumbent's equal.
func suggestedMargin(equal []outcome) float64 {
	var losses []float64
	for _, gate := range equal {
		losses = append(losses, gate.loss)
	}
	slices.Sort(losses)
	return max(0, marginCovering(losses[len(losses)*coveredPercent/100]))
}

func oddsOf(gates []outcome) Odds {
	var sum Odds
	for _, gate := range gates {
		sum.add(gate, 1)
	}
	count := float64(len(gates))
	return Odds{
		Promote:         sum.Promote / count,
		Hold:            sum.Hold / count,
		Reject:          sum.Reject / count,
		IncumbentTrials: sum.IncumbentTrials / count,
		CandidateTrials: sum.CandidateTrials / count,
	}
}

func (o *Odds) add(gate outcome, weight float64) {
	switch gate.verdict {
	case schemas.Promote:
		o.Promote += weight
	case schemas.Hold:
		o.Hold += weight
	case schemas.Reject:
		o.Reject += weight
	}
	o.IncumbentTrials += weight * float64(gate.incumbentTrials)
	o.CandidateTrials += weight * float64(gate.candidateTrials)
}
