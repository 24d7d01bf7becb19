package canary

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// validate runs the policy's validations on a copy of the vault as the agent left it.
// A fault that was there before is not the task's, so one that fails is run on the earlier state too.
func (o *observer) validate(validations []schemas.RequiredValidation, vault string) error {
	if len(validations) == 0 || len(o.agentsChanges()) == 0 {
		return nil
	}
	workspace, err := adapter.NewValidationWorkspace(harnesses.Infos())
	if err != nil {
		return err
	}
	defer workspace.Close()
	workspace.Hide(vault, string(o.store))
	for _, validation := range validations {
		after := o.measure(workspace, validation, o.blame.possible.tree())
		if after.passed {
			continue
		}
		if before := o.measure(workspace, validation, o.evidence.Before); before == after && !after.unmeasured {
			o.result.Notes = append(o.result.Notes, "`"+validation.Command+"` fails just as it did before the task.")
			continue
		}
		o.addFailedValidation(validation, after)
	}
	return nil
}

// measurement is how a validation ended.
type measurement struct {
	passed, unmeasured bool
	evidence           string
}

func (o *observer) measure(workspace *adapter.Workspace, want schemas.RequiredValidation, files tree.Tree) measurement {
	copied := files.With(nil)
	// Through a link, the command could write to the real thing.
	maps.DeleteFunc(copied, func(name string, entry tree.Entry) bool {
		return entry.Kind == tree.Link && !fixtures.StaysInside(name, entry.Target)
	})
	programs, _ := shell.Programs(want.Command) // It parsed when the policy was read.
	for _, program := range slices.DeleteFunc(programs, func(name string) bool { return !o.hadFile(name) }) {
		copied[program] = o.evidence.Before[program] // The task does not get to rewrite its judge.
	}
	run, err := workspace.Measure(context.Background(), want, copied)
	if err != nil {
		return measurement{unmeasured: true, evidence: err.Error()}
	}
	printsPhrase := want.Output == "" || run.Sought != nil && run.Sought.Found
	return measurement{
		passed:   want.ExitCode.Accepts(*run.ExitCode) && printsPhrase,
		evidence: fmt.Sprintf("$ %s\nexit status %d\n%s", want.Command, *run.ExitCode, run.Output),
	}
}

func (o *observer) hadFile(name string) bool { return o.evidence.Before[name].Kind == tree.File }

func (o *observer) addFailedValidation(validation schemas.RequiredValidation, ended measurement) {
	kind := schemas.ValidationFailed
	if ended.unmeasured {
		kind = schemas.ValidationUnmeasured
	}
	hide := scrub.New(o.fixture.PrivateValues())
	finding := schemas.NewFinding(kind, "", schemas.Subject{Quoted: validation.Command}, hide)
	finding.Check = string(schemas.RequiredValidationsKey)
	finding.Evidence = hide(ended.evidence)
	o.result.Findings = append(o.result.Findings, schemas.LiveFinding{Finding: finding, Unclaimed: o.mayHideCandidate()})
}
