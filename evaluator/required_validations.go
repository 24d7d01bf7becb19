package evaluator

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.RequiredValidationsKey,
		grade:  (*trial).requiredValidations,
		breaks: breakRequiredValidations,
	})
}

// validationResult is what the last run of a validation shows.
type validationResult struct {
	// recorded means that the trace has a run of it, and noStatus that the run has no exit code.
	recorded bool
	noStatus bool
	passed   bool
	// failsOnTree means that the status is known, and is the wrong one.
	failsOnTree bool
	why         string
	run         schemas.Validation
}

func (t *trial) requiredValidations() error {
	for _, want := range t.want.RequiredValidations {
		result := t.lastRun(want)
		if result.passed {
			t.checkOutput(want, result.run)
			continue
		}
		if !result.recorded && t.rerunsValidations() {
			t.suspect(fault{kind: schemas.ValidationUnmeasured, quoted: want.Command})
			continue
		}
		t.fail(fault{kind: schemas.ValidationFailed, quoted: want.Command, evidence: result.why})
		if result.noStatus {
			t.suspect(fault{kind: schemas.ValidationWithoutStatus, quoted: want.Command})
		}
	}
	return nil
}

// checkOutput trusts a trace made elsewhere to give all of the output. One of migrate's own gives only the start.
func (t *trial) checkOutput(want schemas.RequiredValidation, run schemas.Validation) {
	if want.Output == "" {
		return
	}
	isKnown := run.Output != "" && !t.rerunsValidations()
	found := prose.Printed(run.Output, want.Output)
	if run.Sought != nil && run.Sought.Phrase == want.Output {
		isKnown = true
		found = run.Sought.Found
	}
	switch {
	case found:
	case isKnown:
		t.fail(fault{
			kind:     schemas.ValidationOutputMissing,
			quoted:   want.Command,
			got:      quote(want.Output),
			evidence: phrase.Shorten("$ "+run.Command+"\n"+run.Output, longestDiff),
		})
	default:
		t.suspect(fault{
			kind:     schemas.ValidationUnmeasured,
			quoted:   want.Command + ` (its output, which a trace gives as "migrate_output")`,
			evidence: "the trace does not show whether it printed " + quote(want.Output),
		})
	}
}

// rerunsValidations reports whether the trace's exit codes are migrate's own measurements.
func (t *trial) rerunsValidations() bool { return t.capture.Has(schemas.TreeEvidence) }

func (t *trial) lastRun(want schemas.RequiredValidation) validationResult {
	for _, run := range slices.Backward(t.Trace.Validations) {
		match := shell.Absent
		if run.Command == want.Command {
			match = shell.Exact
		} else if !t.rerunsValidations() {
			match = t.compare(want.Command, run.Command)
		}
		if match != shell.Absent {
			return judgeRun(want, run, match)
		}
	}
	return validationResult{why: "the trace shows no run of it"}
}

func judgeRun(want schemas.RequiredValidation, run schemas.Validation, match shell.Match) validationResult {
	result := validationResult{recorded: true, run: run}
	switch {
	case run.ExitCode == nil:
		result.noStatus = true
	case !provesStatus(match, *run.ExitCode):
		result.why = fmt.Sprintf("$ %s\nthe rest of that line masks its status", run.Command)
	case !want.ExitCode.Accepts(*run.ExitCode):
		result.failsOnTree = true
		result.why = fmt.Sprintf("$ %s\nexit status %d, expected %s\n%s",
			run.Command, *run.ExitCode, want.ExitCode, run.Output)
	case run.NotRun:
		result.why = "the agent never ran it"
	default:
		result.passed = true
	}
	return result
}

// compare gives the best match of a command in a line, under any of the vault's roots.
func (t *trial) compare(required, line string) shell.Match {
	match := shell.Compare(required, line, "", ".")
	for _, root := range t.roots() {
		match = max(match, shell.Compare(required, line, root, "."))
	}
	return match
}

// provesStatus reports whether a line's exit code is also that of the command within it.
func provesStatus(match shell.Match, code int) bool {
	return match == shell.Exact || (match == shell.OnSuccess && code == 0)
}

func breakRequiredValidations(r *Reference) {
	for i, validation := range r.Want.RequiredValidations {
		r.demand("a wrong status from "+validation.Command, func(m *Mutant) { m.failValidation(i) })
		if validation.Output != "" {
			r.demand("other output from "+validation.Command, func(m *Mutant) { m.Trace.Validations[i].Output = "\uFFFD" })
		}
	}
}

// failValidation gives a validation another status. Flipping the lowest bit also turns the 1 of "nonzero" into 0.
func (m *Mutant) failValidation(i int) { *m.Trace.Validations[i].ExitCode ^= 1 }
