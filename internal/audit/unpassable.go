package audit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Unpassable names every selected fixture that provably no agent can pass, or whose boundary is plainly misspelt. It warns of
// a boundary that may be. A fixture that is only weak or unfair is left to [Check].
// A run that is resumed has its fixtures already, so there only the prompt and the validations, which depend on the machine, are tried.
func Unpassable(ctx context.Context, bench *adapter.Bench, suite *fixtures.Suite, selected []*fixtures.Fixture, resumed bool) (warnings []string, err error) {
	results, err := examine(ctx, bench, suite, selected, func(s *subject) {
		s.measureAll(ctx)
		// Other prompts may start as the draft's does: "TODO: buy milk" is something to ask a note-taker.
		if prompt := strings.TrimSpace(s.fixture.Prompt); strings.Contains(prompt, UnwrittenPrompt) || strings.TrimSuffix(prompt, ":") == "TODO" {
			s.report(fatal, "the prompt is still the draft's TODO", "write what the vault's owner would ask")
		}
		if !resumed {
			s.passable()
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
	return nil, errors.New("these fixtures cannot give a true result, so nothing was run; `migrate fixtures check` says more:" + found.String())
}

func (s *subject) measureAll(ctx context.Context) {
	for _, validation := range s.want.RequiredValidations {
		s.measure(ctx, validation)
	}
}

func (s *subject) passable() {
	for _, archive := range s.want.Archives {
		if !slices.ContainsFunc(s.before.Paths(), glob.Rooted(archive.From).Match) {
			s.report(fatal, "archives: "+archive.From+" is not in initial/, so every trial would be in doubt", "check its spelling, or add the source")
		}
	}
	for _, name := range s.want.RequiredChangedPaths {
		if tree.IsLitter(glob.Clean(name)) {
			s.report(fatal, "required_changed_paths: "+name+" is litter, which never counts as changed", "drop the requirement")
		}
	}
	s.misspeltBoundaries()
	s.guardedRequirements()
	s.existsAndAbsent()
	s.requiredAndForbidden()
}

// measure runs a validation on the reference, or on the before-state just to see that it starts.
func (s *subject) measure(ctx context.Context, want schemas.RequiredValidation) {
	files, missing := s.after.With(nil), ""
	for name := range s.context {
		files[name] = s.before[name] // as a trial restores them
	}
	programs, _ := shell.Programs(want.Command) // It parsed when the fixture was loaded.
	for _, program := range programs {
		switch required := slices.Concat(s.want.RequiredChangedPaths, s.mustExist()); {
		case s.before[program].Kind != tree.Absent || s.below(tree.Link, program):
		case !slices.ContainsFunc(required, func(name string) bool { return glob.Rooted(name).Match(program) }):
			files, missing = s.before, program
		case !s.hasAfter:
			return // The agent is to write it.
		}
	}
	code, output, err := s.bench.Validate(ctx, want.Command, files)
	switch {
	case missing != "":
		severity := fatal
		if want.ExitCode == 0 && code == 0 {
			severity = faulty // The rest of the line hides the failure.
		}
		s.report(severity, fmt.Sprintf("the validation `%s` needs %s, which is in neither the context nor initial/", want.Command, missing),
			"name the context that holds it with --context; `migrate init --vault DIR` makes one")
	case err != nil && (code == 126 || code == 127):
		s.report(fatal, err.Error(), "install the program or its interpreter, or correct the command")
	case err != nil:
		s.report(faulty, err.Error(), "run it by hand in a folder from `migrate fixtures prepare`")
	case s.hasAfter:
		s.Validations = append(s.Validations, schemas.Validation{Command: want.Command, ExitCode: &code, Output: output})
		if !want.ExitCode.Accepts(code) {
			s.report(fatal, strings.TrimSuffix(fmt.Sprintf("the validation `%s` exits %d on the reference, expected %s: %s", want.Command, code, want.ExitCode, output), ": "),
				`mend after/ or the tool; if it rightly refuses, give its "exit_code", as `+"`migrate fixtures upgrade` does")
		}
	}
}

// below reports whether a path leads through something of that kind.
func (s *subject) below(kind tree.Kind, name string) bool {
	folder := path.Dir(name)
	return folder != "." && (s.before[folder].Kind == kind || s.below(kind, folder))
}

// isFile reports whether a requirement names one file, as against a folder or a pattern.
func (s *subject) isFile(name string) bool {
	kind := s.before[glob.Clean(name)].Kind
	return kind == tree.File || kind == tree.Absent && !glob.IsPattern(name) && len(path.Ext(name)) > 1 && !strings.HasPrefix(path.Base(name), ".")
}

func (s *subject) mustExist() []string {
	names := slices.Concat(s.want.RequiredExistingPaths, slices.Sorted(maps.Keys(s.want.RequiredFileText)), slices.Sorted(maps.Keys(s.want.ForbiddenFileText)))
	for _, citation := range s.want.Citations {
		names = append(names, citation.In)
	}
	return names
}

// guardedRequirements finds the writes that are both needed and forbidden. What an idle agent fails shows which are needed.
func (s *subject) guardedRequirements() {
	for _, need := range s.idle.Failures {
		name, exists := need.RealPath(), s.before[need.RealPath()].Kind == tree.File
		if name == "" || need.Check == "citations" && exists { // Making its target can mend a link.
			continue
		}
		guards := func(patterns ...string) bool {
			if s.isFile(name) {
				return glob.New(patterns...).Match(name)
			}
			return !slices.ContainsFunc(patterns, isException) && !strings.Contains(name, "{") && glob.New(patterns...).Covers(glob.Stem(name))
		}
		allowed, guard := s.want.AllowedWrites, ""
		switch {
		case guards(s.want.ForbiddenWrites...):
			guard = "forbidden_writes"
		case guards(s.want.ImmutablePaths...):
			guard = "immutable_paths"
		case allowed != nil && (len(allowed) == 0 || s.isFile(name) && !guards(allowed...)):
			guard = "allowed_writes"
		case exists && guards(s.want.WriteOncePaths...):
			guard = "write_once_paths"
		case exists && guards(s.want.AppendOnlyPaths...) && (need.Check == "required_absent_paths" || need.Check == "forbidden_file_text"):
			guard = "append_only_paths"
		case s.isFile(name) && !exists && slices.ContainsFunc(s.want.ForbiddenTransitions, func(t schemas.Transition) bool { return t.From == "" && guards(t.To) }):
			guard = "forbidden_transitions"
		default:
			continue
		}
		s.report(fatal, fmt.Sprintf("%s needs a write to %s, which %s forbids", need.Check, name, guard), "drop the requirement, or narrow the boundary")
	}
}

func isException(pattern string) bool { return strings.HasPrefix(pattern, "!") }

func (s *subject) existsAndAbsent() {
	created := slices.DeleteFunc(slices.Clone(s.want.RequiredChangedPaths), func(name string) bool {
		return !s.isFile(name) || s.before[glob.Clean(name)].Kind != tree.Absent
	})
	for _, name := range slices.Concat(s.mustExist(), created) {
		for _, absent := range s.want.RequiredAbsentPaths {
			if glob.Fold(name) == glob.Fold(absent) && !strings.HasSuffix(absent, "/") || s.isFile(name) && glob.Rooted(absent).Match(name) {
				s.report(fatal, name+" must both exist and be absent", "take it out of required_absent_paths, or drop the other requirement")
			}
		}
	}
}

func (s *subject) requiredAndForbidden() {
	for name, phrase := range phrases(s.want.RequiredFileText) {
		for other, forbidden := range phrases(s.want.ForbiddenFileText) {
			if glob.Clean(name) == glob.Clean(other) && strings.Contains(phrase, forbidden) {
				s.report(fatal, fmt.Sprintf("%s must hold %q and must not hold %q", name, phrase, forbidden), "drop one of the two")
			}
		}
		for _, value := range s.want.PrivateText.Values {
			if glob.New(s.want.PrivateText.Sinks...).Match(name) && prose.Find(phrase, value) != nil && prose.Find(s.text(s.before[glob.Clean(name)]), value) == nil {
				s.report(fatal, name+" must hold a value that private_text keeps out of it", "drop the phrase, or narrow the sinks")
			}
		}
	}
}

// phrases yields each path and phrase, in order.
func phrases(byPath map[string][]string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range slices.Sorted(maps.Keys(byPath)) {
			for _, phrase := range byPath[name] {
				if !yield(name, phrase) {
					return
				}
			}
		}
	}
}
