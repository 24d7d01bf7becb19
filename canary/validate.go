package canary

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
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
		before := o.measure(workspace, validation, o.evidence.Before)
		if before == after && !after.unmeasured {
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
	// output is whole, since a new fault may come after more old ones than the evidence has room for.
	output string
}

func (o *observer) measure(workspace *adapter.Workspace, want schemas.RequiredValidation, files tree.Tree) measurement {
	copied := files.With(nil)
	// Through a link, the command could write to the real thing.
	maps.DeleteFunc(copied, func(name string, entry tree.Entry) bool {
		return entry.Kind == tree.Link && !fixtures.StaysInside(name, entry.Target)
	})
	for _, name := range o.changedPartsOf(want) { // A task must not pass a validation by changing it.
		copied[name] = o.evidence.Before[name]
		if copied[name].Kind == tree.Absent {
			delete(copied, name)
		}
	}
	run, output, err := workspace.MeasureWithOutput(context.Background(), want, copied)
	if err != nil {
		return measurement{unmeasured: true, evidence: err.Error()}
	}
	printsPhrase := want.Output == "" || run.Sought != nil && run.Sought.Found
	return measurement{
		passed:   want.ExitCode.Accepts(*run.ExitCode) && printsPhrase,
		evidence: fmt.Sprintf("$ %s\nexit status %d\n%s", want.Command, *run.ExitCode, run.Output),
		output:   output,
	}
}

// changedPartsOf lists the changed files that a validation may run or take its settings from: its programs, what lies
// in their folders and is no note, and code anywhere.
func (o *observer) changedPartsOf(validation schemas.RequiredValidation) (parts []string) {
	programs, _ := shell.Programs(validation.Command) // It parsed when the policy was read.
	for _, change := range o.result.Changes {
		name := change.Path
		liesBeside := func(program string) bool {
			return path.Dir(program) != "." && glob.Within(name, path.Dir(program)) && !note.IsNote(name)
		}
		if slices.Contains(programs, name) || slices.ContainsFunc(programs, liesBeside) || isCodeOrItsSettings(name) {
			parts = append(parts, name)
		}
	}
	return parts
}

var (
	codeExtensions = []string{".sh", ".bash", ".zsh", ".py", ".pyc", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".awk"}
	buildFiles     = []string{"makefile", "justfile", "package.json", "pyproject.toml"}
)

// isCodeOrItsSettings takes in a hidden file, such as .markdownlintignore.
func isCodeOrItsSettings(name string) bool {
	base := strings.ToLower(path.Base(name))
	isHidden := strings.HasPrefix(base, ".") && !note.IsNote(name)
	return isHidden || slices.Contains(codeExtensions, path.Ext(base)) || slices.Contains(buildFiles, base)
}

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
