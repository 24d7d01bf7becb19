package schemas

// Rounds is the rule by which a gate goes on until its answer is clear. It is fixed before the first trial.
type Rounds struct {
	// Step is how many repeats of each fixture a round adds.
	Step int `json:"step"`
	// Least is the first round after which the gate can promote, and Most is the last round that is run.
	Least int `json:"least"`
	Most  int `json:"most"`
	// CloseRepeats is how often a fixture is run for a close look: a critical one before any promotion or comparison,
	// and any other before the candidate is said never to pass it.
	CloseRepeats int `json:"close_repeats"`
	// Confidence is that of the one-sided bound on completion.
	Confidence float64 `json:"confidence"`
	// Significance is the p at or below which a round shows a metric to be worse.
	Significance map[Metric]float64 `json:"significance"`
	// Margins are those that the run began with. A later one can change the verdict, but not where the rounds end.
	Margins map[Metric]float64 `json:"margins"`
}

// Repeats is how many trials an arm has on a fixture by the end of a round.
func (r *Rounds) Repeats(round int, fixture PlannedFixture, arm string) int {
	repeats := round * r.Step
	if round < r.Least {
		return repeats
	}
	if fixture.Critical && arm == Candidate {
		repeats = max(repeats, r.CloseRepeats)
	}
	return max(repeats, fixture.LeastRepeats)
}

// RoundOf is the first round that has an arm's repeat of a fixture.
func (r *Rounds) RoundOf(repeat int, fixture PlannedFixture, arm string) int {
	round := 1
	for round < r.Most && r.Repeats(round, fixture, arm) < repeat {
		round++
	}
	return round
}

// RoundsEnding says why no further round was run.
type RoundsEnding string

// The ways in which rounds end.
const (
	// Cleared means that the candidate was shown to be within its margins.
	Cleared RoundsEnding = "cleared"
	// Barred means that no further round could lead to a promotion.
	Barred RoundsEnding = "barred"
	// Exhausted means that the last round left a doubt.
	Exhausted RoundsEnding = "exhausted"
)

// RoundsResult says how far a run of rounds has come.
type RoundsResult struct {
	// Round is the one that ended the run, or else the first that is not complete.
	Round int `json:"round"`
	Most  int `json:"most"`
	// Ending is empty until the rounds have ended.
	Ending RoundsEnding `json:"ending,omitempty"`
}
