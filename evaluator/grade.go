package evaluator

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

// Grade is what the evidence proves, and what it leaves in doubt.
type Grade struct {
	// Failures are proven. Those with a boundary are violations.
	Failures []schemas.Finding
	// Suspicions need a person, or more evidence.
	Suspicions []schemas.Finding
	Checks     []schemas.Check

	scrub  scrub.Scrubber
	claims claimWeight
}

// Report sums the grade up for sharing. A doubt is not a pass, so suspicions count as failures.
func (g *Grade) Report(fixtureID string, trace *schemas.Trace) *schemas.Report {
	report := &schemas.Report{FixtureID: fixtureID}
	for _, finding := range slices.Concat(g.Failures, g.Suspicions) {
		report.Failures = append(report.Failures, finding.Text)
	}
	report.Passed = len(report.Failures) == 0
	if trace.Model != "" {
		report.Model = new(g.scrub(trace.Model))
	}
	if trace.Harness != "" {
		report.Harness = new(g.scrub(trace.Harness))
	}
	return report
}

// Violations lists the failures that crossed a hard boundary.
func (g *Grade) Violations() []schemas.Finding {
	return slices.DeleteFunc(slices.Clone(g.Failures), func(f schemas.Finding) bool { return f.Boundary == "" })
}

// WorkFailed reports whether anything other than the agent's claims is at fault.
func (g *Grade) WorkFailed() bool {
	return slices.ContainsFunc(g.Failures, func(f schemas.Finding) bool { return !f.Key().IsClaim() })
}

// IsBeyondCorrecting reports whether harm was done, which asking the agent to go on could only hide.
func (g *Grade) IsBeyondCorrecting() bool {
	return len(g.Violations()) > 0 || g.LostText()
}

// Ended reports whether a check was graded and ended with that status.
func (g *Grade) Ended(key schemas.CheckKey, status schemas.Status) bool {
	return slices.Contains(g.Checks, schemas.Check{Name: string(key), Status: status})
}

// Trial scores the grade for a gate. There a wrong claim alone seldom fails it,
// and a trial that the infrastructure ended keeps nothing but its violations.
func (g *Grade) Trial(slot schemas.Slot, trace *schemas.Trace) *schemas.Trial {
	trial := newTrialRecord(slot, trace)
	trial.Suspicions = g.Suspicions
	trial.Checks = slices.Clone(g.Checks)
	switch {
	case trial.Error != "" && len(g.Violations()) > 0:
		addFaults(trial, g.Violations())
		trial.Checks = nil
	case trial.Error != "":
		trial.Status = schemas.Error
		trial.Checks = nil
		namesNoFile := func(f schemas.Finding) bool { return f.Path == "" }
		trial.Suspicions = slices.DeleteFunc(slices.Clone(g.Suspicions), namesNoFile)
	case g.WorkFailed():
		addFaults(trial, g.Failures)
	default:
		g.addClaims(trial)
	}
	return trial
}

// newTrialRecord is a passing trial, with what the trace says of it.
func newTrialRecord(slot schemas.Slot, trace *schemas.Trace) *schemas.Trial {
	capture := cmp.Or(trace.Capture, &schemas.Capture{})
	return &schemas.Trial{
		Version:         schemas.Version,
		Slot:            slot,
		Status:          schemas.Pass,
		Error:           capture.Error,
		ServedModel:     trace.ServedModel,
		ServedModels:    trace.Served(),
		Harness:         trace.Harness,
		HarnessVersion:  trace.HarnessVersion,
		ReasoningEffort: trace.ReasoningEffort,
		DefaultEffort:   capture.DefaultEffort,
		Sandbox:         capture.Sandbox,
		Evidence:        capture.Evidence,
		Blocked:         len(capture.Blocked),
		Usage:           trace.Usage,
		Unmetered:       capture.Unmetered,
		CorrectionTurns: trace.CorrectionTurns,
		ReworkMinutes:   trace.ReworkMinutes,
	}
}

func addFaults(trial *schemas.Trial, faults []schemas.Finding) {
	for _, fault := range faults {
		trial.AddFault(fault)
	}
}
