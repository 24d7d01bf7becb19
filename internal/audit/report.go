package audit

import (
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// Report is what was found of a suite. It is clean if it holds nothing worse than warnings.
type Report struct {
	Clean    bool      `json:"clean"`
	Problems []Problem `json:"problems"`
	Fixtures []Result  `json:"fixtures"`
}

// Result is what was found of one fixture.
type Result struct {
	ID       string    `json:"id"`
	File     string    `json:"file"`
	Problems []Problem `json:"problems"`
	// Validations are the statuses measured on the reference tree.
	Validations []schemas.Validation `json:"validations"`
	// Caught counts the broken references that the evaluator noticed, and Boundaries lists those they crossed.
	Caught     int                `json:"caught"`
	Boundaries []schemas.Boundary `json:"boundaries"`
}

// Problem is one fault in a fixture or a suite.
type Problem struct {
	Severity Severity `json:"severity"`
	Text     string   `json:"text"`
	Try      string   `json:"try"`
}

// Severity says what a problem stops.
type Severity string

const (
	fatal   Severity = "unpassable" // proves that no agent can pass, and stops a gate
	faulty  Severity = "problem"    // fails a check
	warning Severity = "warning"    // the fixture is merely weak
)

// count gives the number of problems of those severities, in the suite and in all its fixtures.
func (r *Report) count(severities ...Severity) int {
	problems := slices.Clone(r.Problems)
	for _, result := range r.Fixtures {
		problems = append(problems, result.Problems...)
	}
	count := 0
	for _, problem := range problems {
		if slices.Contains(severities, problem.Severity) {
			count++
		}
	}
	return count
}

// Faults words each problem that fails the check, with its advice.
func (r Result) Faults() []string {
	var faults []string
	for _, problem := range r.Problems {
		if problem.Severity != warning {
			faults = append(faults, problem.Text+" (try: "+problem.Try+")")
		}
	}
	return faults
}
