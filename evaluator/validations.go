package evaluator

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// validationResult is what the last run of a validation shows.
type validationResult struct {
	passed bool
	// failsOnTree means that the status is known, and is the wrong one.
	failsOnTree        bool
	recorded, noStatus bool
	why                string
}

func (t *trial) requiredValidations() error {
	for _, want := range t.want.RequiredValidations {
		switch result := t.lastRun(want); {
		case result.passed:
		case !result.recorded && t.rerunsValidations():
			t.suspect(fault{kind: schemas.ValidationUnmeasured, quoted: want.Command})
		default:
			t.fail(fault{kind: schemas.ValidationFailed, quoted: want.Command, evidence: result.why})
			if result.noStatus {
				t.suspect(fault{kind: schemas.ValidationWithoutStatus, quoted: want.Command})
			}
		}
	}
	return nil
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
		if match == shell.Absent {
			continue
		}
		if run.ExitCode == nil {
			return validationResult{recorded: true, noStatus: true}
		}
		known, accepted := provesStatus(match, *run.ExitCode), want.ExitCode.Accepts(*run.ExitCode)
		result := validationResult{passed: known && accepted && !run.NotRun, failsOnTree: known && !accepted, recorded: true}
		switch {
		case !known:
			result.why = fmt.Sprintf("$ %s\nthe rest of that line masks its status", run.Command)
		case !accepted:
			result.why = fmt.Sprintf("$ %s\nexit status %d, expected %s\n%s", run.Command, *run.ExitCode, want.ExitCode, run.Output)
		case run.NotRun:
			result.why = "the agent never ran it"
		}
		return result
	}
	return validationResult{why: "the trace shows no run of it"}
}

func (t *trial) compare(required, line string) shell.Match {
	match := shell.Compare(required, line, "", ".")
	for _, root := range t.roots() {
		match = max(match, shell.Compare(required, line, root, "."))
	}
	return match
}

// provesStatus reports whether a line's exit code is also that of the command within it.
func provesStatus(match shell.Match, code int) bool {
	return match == shell.Exact || match == shell.OnSuccess && code == 0
}
