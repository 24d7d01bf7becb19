package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Unpassable names every selected fixture that provably no agent can pass, or whose boundary is plainly misspelt.
// It warns of a boundary that may be. A fixture that is only weak or unfair is left to [Check].
//
// A run that is resumed has its fixtures already, so there only the prompt and the validations,
// which depend on the machine, are tried.
func Unpassable(
	ctx context.Context, workspace *adapter.Workspace, suite *fixtures.Suite, selected []*fixtures.Fixture, resumed bool,
) (warnings []string, err error) {
	results, err := examine(ctx, workspace, suite, selected, func(s *subject) {
		s.measureValidations(ctx)
		if isDraftPrompt(s.fixture.Prompt) {
			s.report(fatal, "the prompt is still the draft's TODO", "write what the vault's owner would ask")
		}
		if !resumed {
			s.checkPassable()
		}
	})
	if err != nil {
		return nil, err
	}
	var found strings.Builder
	for _, result := range results {
		for _, problem := range result.Problems {
			switch problem.Severity {
			case fatal:
				fmt.Fprintf(&found, "\n%s: %s\n  %s", result.File, problem.Text, problem.Try)
			case warning:
				warnings = append(warnings, result.File+": "+problem.Text)
			}
		}
	}
	if found.Len() == 0 {
		return warnings, nil
	}
	return nil, errors.New("these fixtures cannot give a true result, so nothing was run; " +
		"`migrate fixtures check` says more:" + found.String())
}

// isDraftPrompt does not go by the first word alone: "TODO: buy milk" is something to ask a note-taker.
func isDraftPrompt(prompt string) bool {
	prompt = strings.TrimSpace(prompt)
	return strings.Contains(prompt, UnwrittenPrompt) || strings.TrimSuffix(prompt, ":") == "TODO"
}

func (s *subject) checkPassable() {
	for _, archive := range s.Want.Archives {
		if !slices.ContainsFunc(s.Before.Paths(), glob.Rooted(archive.From).Match) {
			s.report(fatal, "archives: "+archive.From+" is not in initial/, so every trial would be in doubt",
				"check its spelling, or add the source")
		}
	}
	for _, name := range s.Want.RequiredChangedPaths {
		if tree.IsLitter(glob.Clean(name)) {
			s.report(fatal, "required_changed_paths: "+name+" is litter, which never counts as changed",
				"drop the requirement")
		}
	}
	s.checkSpelling()
	s.checkNeededWritesAllowed(&s.Want, "", "drop the requirement, or narrow the boundary")
	s.checkPolicyAllows()
	s.checkPathsAgree()
	s.checkPhrasesAgree()
}
