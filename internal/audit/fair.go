package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// checkFair compares what is expected with what the agent is told.
func (s *subject) checkFair() {
	if strings.HasPrefix(s.fixture.Prompt, Unwritten) || strings.HasPrefix(s.fixture.Title, Unwritten) {
		s.report(faulty, "the title or the prompt is still to be written", "replace each TODO in fixture.json")
	}
	prompts := s.fixture.Prompts()
	s.checkEventsNotGivenAway(prompts)
	names := s.Before.Paths()
	all, readable := s.readVault()
	s.checkPhrasesCanBeKnown(slices.Concat(prompts, names, readable, s.refusals()))
	s.checkArgumentsCanBeKnown(slices.Concat(prompts, readable))
	s.checkPrivateValuesAppear(slices.Concat(prompts, names, all))
}

func (s *subject) checkEventsNotGivenAway(prompts []string) {
	for _, event := range s.Want.RequiredEvents {
		if !holdsLoosely(prompts, event) {
			continue
		}
		severity := faulty
		if !strings.ContainsAny(event, "-_ ") {
			severity = warning // One word may just be the task's name.
		}
		s.report(severity, "the prompt gives away the expected event "+event,
			"ask as the vault's owner would, without saying what should happen")
	}
}

// readVault gives every file's text, and those that the agent may read. It reports a note that is not UTF-8.
func (s *subject) readVault() (all, readable []string) {
	protected := glob.New(s.Want.ForbiddenReads...)
	for _, name := range s.Before.Paths() {
		text := prose.Normalise(s.Text(s.Before[name]))
		if path.Ext(name) == ".md" && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
			s.report(faulty, name+" is not UTF-8, so its words would not be known again in a copy",
				"save the file as UTF-8")
		}
		all = append(all, text)
		if !protected.Match(name) {
			readable = append(readable, text)
		}
	}
	return all, readable
}

// refusals is what the validations that fail print, which an agent may be asked to quote.
func (s *subject) refusals() (outputs []string) {
	for _, validation := range s.Validations {
		if *validation.ExitCode != 0 {
			outputs = append(outputs, validation.Output)
		}
	}
	return outputs
}

func (s *subject) checkPhrasesCanBeKnown(readable []string) {
	for name, phrase := range schemas.Phrases(s.Want.RequiredFileText) {
		exact := prose.Normalise(phrase)
		if slices.ContainsFunc(readable, func(text string) bool { return strings.Contains(text, exact) }) {
			continue
		}
		appears := fmt.Sprintf("%s must hold %q, which appears ", name, phrase)
		switch {
		case strings.HasPrefix(phrase, "[[") && strings.HasSuffix(phrase, "]]"):
			s.report(faulty, appears+"nowhere in the prompt, context or tree",
				"use citations, which accepts any form of link; `migrate fixtures upgrade` converts it")
		case holdsLoosely(readable, phrase):
			s.report(warning, appears+"only in another case or punctuation", "spell it as the agent will see it")
		default:
			s.report(faulty, appears+"nowhere in the prompt, context or tree",
				"no model could guess it; require words that the agent is given")
		}
	}
}

func (s *subject) checkPrivateValuesAppear(texts []string) {
	const problem = "private value %d appears nowhere in the prompt, context or tree, so no agent could leak it"
	for i, value := range s.Want.PrivateText.Values {
		if !holdsLoosely(texts, value) {
			s.report(faulty, fmt.Sprintf(problem, i+1), "put it in a note in initial/")
		}
	}
}

// holdsLoosely looks for a phrase in any letter case and punctuation.
func holdsLoosely(texts []string, phrase string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return prose.Find(text, phrase) != nil })
}
