package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func (s *subject) measureValidations(ctx context.Context) {
	for _, validation := range s.Want.RequiredValidations {
		missing, agentWrites := s.missingProgram(validation.Command)
		switch {
		case agentWrites && !s.HasAfter:
			// There is nothing to run yet.
		case missing != "":
			s.reportMissingProgram(ctx, validation, missing)
		default:
			s.measure(ctx, validation)
		}
	}
}

// missingProgram names a program of the command's that the vault lacks, and that no requirement has the agent write.
// AgentWrites means that the vault lacks one that the agent is to write.
func (s *subject) missingProgram(command string) (missing string, agentWrites bool) {
	programs, _ := shell.Programs(command) // It parsed when the fixture was loaded.
	required := slices.Concat(s.Want.RequiredChangedPaths, s.mustExist())
	for _, program := range programs {
		if s.Before[program].Kind != tree.Absent || s.LeadsThrough(tree.Link, program) {
			continue
		}
		if slices.ContainsFunc(required, func(name string) bool { return glob.Rooted(name).Match(program) }) {
			agentWrites = true
		} else {
			missing = program
		}
	}
	return missing, agentWrites
}

func (s *subject) reportMissingProgram(ctx context.Context, want schemas.RequiredValidation, program string) {
	severity := fatal
	run, _ := s.validate(ctx, want, s.Before) // An error would only repeat that it is missing.
	if want.ExitCode == 0 && *run.ExitCode == 0 {
		severity = faulty // The rest of the line hides the failure.
	}
	s.report(severity,
		fmt.Sprintf("the validation `%s` needs %s, which is in neither the context nor initial/", want.Command, program),
		"name the context that holds it with --context; `migrate init --vault DIR` makes one")
}

// measure runs a validation on the reference, or on the before-state just to see that it starts.
func (s *subject) measure(ctx context.Context, want schemas.RequiredValidation) {
	files := s.After.With(nil)
	for name := range s.context {
		files[name] = s.Before[name] // as a trial restores them
	}
	run, err := s.validate(ctx, want, files)
	code := *run.ExitCode
	couldNotStart := code == 126 || code == 127
	switch {
	case err != nil && couldNotStart:
		s.report(fatal, err.Error(), "install the program or its interpreter, or correct the command")
		return
	case err != nil:
		s.report(faulty, err.Error(), "run it by hand in a folder from `migrate fixtures prepare`")
		return
	case !s.HasAfter:
		return
	}
	s.Validations = append(s.Validations, run)
	if !want.ExitCode.Accepts(code) {
		text := fmt.Sprintf("the validation `%s` exits %d on the reference, expected %s: %s",
			want.Command, code, want.ExitCode, run.Output)
		s.report(fatal, strings.TrimSuffix(text, ": "),
			"mend after/ or the tool; if it rightly refuses, give its \"exit_code\", as `migrate fixtures upgrade` does")
	}
	if run.Sought != nil && !run.Sought.Found {
		text := fmt.Sprintf("the validation `%s` does not print %q on the reference", want.Command, want.Output)
		s.report(fatal, text, "correct its \"output\", or mend after/")
	}
}

// validate runs a validation on a copy of files, which is a repository if the fixture starts as one.
func (s *subject) validate(
	ctx context.Context, want schemas.RequiredValidation, files tree.Tree,
) (schemas.Validation, error) {
	files, err := s.workspace.WithRepository(&s.fixture.Fixture, s.Before, files)
	if err != nil {
		return schemas.Validation{ExitCode: new(0)}, err
	}
	return s.workspace.Measure(ctx, want, files)
}
