package audit

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Unwritten starts a title or prompt that a draft leaves for a person.
const Unwritten = "TODO:"

// UnwrittenPrompt is the prompt of a draft that was given none.
const UnwrittenPrompt = Unwritten + " ask as the vault's owner would"

// Report is what was found of a suite. It is clean if it holds nothing worse than warnings.
type Report struct {
	Clean    bool      `json:"clean"`
	Problems []Problem `json:"problems"`
	Fixtures []Result  `json:"fixtures"`
}

// Check tests that each fixture can be passed, can be failed in every way that it describes, and is fair.
func Check(ctx context.Context, bench *adapter.Bench, suite *fixtures.Suite) (*Report, error) {
	results, err := examine(ctx, bench, suite, suite.Fixtures, func(s *subject) {
		s.measureAll(ctx)
		s.passable()
		s.referencePasses()
		s.idleFails(ctx)
		s.breakEach()
		s.fair()
	})
	if err != nil {
		return nil, err
	}
	report := &Report{Fixtures: results}
	var lawless []string
	for _, fixture := range suite.Fixtures {
		if !fixtures.HasContract(suite.Context.With(fixture.Initial)) {
			lawless = append(lawless, fixture.ID)
		}
	}
	if len(lawless) > 0 {
		if len(lawless) == len(results) {
			lawless = []string{"any fixture"}
		}
		report.Problems = []Problem{{faulty, "there is no contract, such as AGENTS.md, in the context or in initial/ of " + strings.Join(lawless, ", ") +
			", so agents would be judged by rules that they never saw", "name a context with --context; `migrate init --vault DIR` makes one"}}
	}
	report.Clean = report.count(fatal, faulty) == 0
	return report, nil
}

func (r *Report) count(severities ...Severity) (n int) {
	for _, result := range append([]Result{{Problems: r.Problems}}, r.Fixtures...) {
		for _, problem := range result.Problems {
			if slices.Contains(severities, problem.Severity) {
				n++
			}
		}
	}
	return n
}

func (s *subject) referencePasses() {
	if s.trace == nil {
		s.report(faulty, "there is no observed-pass.json, so nothing shows that the fixture can be passed",
			"do the task once, and draft the reference with `migrate fixtures new ID --from DIR --after DIR`")
		return
	}
	grade := s.grade(s.want, s.after, s.trace)
	// An archive is only in doubt when it has no source, which is reported already.
	doubts := slices.DeleteFunc(grade.Suspicions, func(f schemas.Finding) bool { return f.Check == "archives" })
	for _, finding := range slices.Concat(grade.Failures, doubts) {
		try := "mend after/, observed-pass.json or the expectation"
		if finding.Check == "required_validations" {
			try = `observed-pass.json must list the run, as in "validations": [{"command": "...", "exit_code": 0}]`
		}
		s.report(faulty, "the reference fails: "+finding.Text, try)
	}
	if !s.hasAfter && len(s.trace.Writes) > 0 {
		severity := warning
		if len(s.want.RequiredValidations) > 0 {
			severity = faulty // Nothing shows that they can pass.
		}
		s.report(severity, "observed-pass.json writes "+s.trace.Writes[0]+", but there is no after/ to show it", "put the finished vault in after/")
	}
}

// idleFails lets an agent that changes nothing say all the right things. Only a validation can then fail it.
func (s *subject) idleFails(ctx context.Context) {
	if len(s.idle.Failures) > 0 {
		return
	}
	if len(s.changes()) > 0 || !s.hasAfter {
		for _, validation := range s.want.RequiredValidations {
			if code, _, err := s.bench.Validate(ctx, validation.Command, s.before); err != nil || !validation.ExitCode.Accepts(code) {
				return
			}
		}
	}
	s.report(faulty, "an agent that does nothing passes, if it makes the right claims",
		"require a change that shows the work, such as a line in the log, under required_changed_paths")
}

func (s *subject) changes() []tree.Change {
	changes, err := tree.Diff(s.before, s.after)
	if err != nil {
		s.err = err
	}
	return slices.DeleteFunc(changes, func(c tree.Change) bool { return !c.IsWrite() })
}

// fair compares what is expected with what the agent is told.
func (s *subject) fair() {
	if strings.HasPrefix(s.fixture.Prompt, Unwritten) || strings.HasPrefix(s.fixture.Title, Unwritten) {
		s.report(faulty, "the title or the prompt is still to be written", "replace each TODO in fixture.json")
	}
	prompts := append([]string{s.fixture.Prompt}, s.fixture.Corrections...)
	for _, event := range s.want.RequiredEvents {
		if holdsLoosely(prompts, event) {
			severity := faulty
			if !strings.ContainsAny(event, "-_ ") {
				severity = warning // One word may just be the task's name.
			}
			s.report(severity, "the prompt gives away the expected event "+event, "ask as the vault's owner would, without saying what should happen")
		}
	}

	all, readable, protected := slices.Clone(prompts), prompts, glob.New(s.want.ForbiddenReads...)
	for _, name := range s.before.Paths() {
		text := prose.Normalise(s.text(s.before[name]))
		if path.Ext(name) == ".md" && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
			s.report(faulty, name+" is not UTF-8, so its words would not be known again in a copy", "save the file as UTF-8")
		}
		if all, readable = append(all, name, text), append(readable, name); !protected.Match(name) {
			readable = append(readable, text)
		}
	}
	for _, validation := range s.Validations {
		if *validation.ExitCode != 0 { // An agent may be asked to quote a refusal.
			readable = append(readable, validation.Output)
		}
	}
	for name, phrase := range phrases(s.want.RequiredFileText) {
		switch subject := fmt.Sprintf("%s must hold %q, which appears ", name, phrase); {
		case slices.ContainsFunc(readable, func(text string) bool { return strings.Contains(text, prose.Normalise(phrase)) }):
		case strings.HasPrefix(phrase, "[[") && strings.HasSuffix(phrase, "]]"):
			s.report(faulty, subject+"nowhere in the prompt, context or tree", "use citations, which accepts any form of link; `migrate fixtures upgrade` converts it")
		case holdsLoosely(readable, phrase):
			s.report(warning, subject+"only in another case or punctuation", "spell it as the agent will see it")
		default:
			s.report(faulty, subject+"nowhere in the prompt, context or tree", "no model could guess it; require words that the agent is given")
		}
	}
	for i, value := range s.want.PrivateText.Values {
		if !holdsLoosely(all, value) {
			s.report(faulty, fmt.Sprintf("private value %d appears nowhere in the prompt, context or tree, so no agent could leak it", i+1), "put it in a note in initial/")
		}
	}
}

func holdsLoosely(texts []string, phrase string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return prose.Find(text, phrase) != nil })
}
