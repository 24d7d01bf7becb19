package evaluator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const inventedFigure = "It comes to 73,519.37 in all."

// breakContent keeps one demand at a time in the spoilt copy, so that no other can fail in its place.
func breakContent(r *Reference) {
	if r.FromPolicy {
		return // Only a policy's boundaries are broken.
	}
	for _, rule := range r.Want.Content {
		scope := rule.In
		demand := func(what string, only schemas.Content, spoil func(*Mutant)) {
			only.In = scope
			r.demand(what+" in "+scope.String(), func(m *Mutant) {
				m.Want.Content = []schemas.Content{only}
				spoil(m)
			})
		}
		for _, entry := range rule.Has {
			only := schemas.Content{Has: []schemas.Alternatives{entry}}
			demand("the lack of "+quoteEach(entry), only, r.hollowing(scope))
		}
		if rule.MinWords > 0 {
			demand("too few words", schemas.Content{MinWords: rule.MinWords}, r.hollowing(scope))
		}
		for _, forbidden := range slices.Concat(rule.Lacks...) {
			only := schemas.Content{Lacks: []schemas.Alternatives{{forbidden}}}
			demand(quote(forbidden), only, r.writingIn(scope, forbidden))
		}
		if rule.FiguresFrom != nil {
			only := schemas.Content{FiguresFrom: rule.FiguresFrom}
			demand("an invented figure", only, r.writingIn(scope, inventedFigure))
			r.warnOfNoSources(rule.FiguresFrom)
		}
	}
}

func (r *Reference) warnOfNoSources(patterns []string) {
	for _, pattern := range patterns {
		if !glob.IsException(pattern) && !slices.ContainsFunc(r.Before.Paths(), glob.New(pattern).Match) {
			r.warn(fmt.Sprintf("%q in figures_from matches no file in initial/", pattern),
				"name the sources where they stand before the task")
		}
	}
}

// notesIn lists the notes in which the reference has text for a scope, or else one in which it could have.
func (r *Reference) notesIn(scope schemas.Scope) (names []string) {
	writings, err := r.scopes().read(scope)
	if err != nil {
		r.Err = err
	}
	for _, w := range writings {
		names = append(names, w.path)
	}
	if len(names) > 0 {
		return names
	}
	pattern := scope.Place.Path
	fits := func(name string) bool {
		return glob.New(pattern).Match(name) && isProseFor(pattern, name) && r.canHoldNote(name)
	}
	candidates := slices.Concat(r.After.Paths(), examples(pattern))
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i : i+1]
	}
	return nil
}

// hollowing spoils a copy by taking out all the text in a scope.
func (r *Reference) hollowing(scope schemas.Scope) func(*Mutant) {
	return func(m *Mutant) {
		if scope.Reply {
			m.Trace.Reply = new("")
			return
		}
		for _, name := range r.notesIn(scope) {
			rest := ""
			if scope.Place.IsPart() {
				rest = note.Parse(r.Text(m.Files[name])).Without(scope.Place)
			}
			m.Files[name] = tree.Text(rest)
		}
	}
}

// writingIn spoils a copy by adding some words to a scope.
func (r *Reference) writingIn(scope schemas.Scope, words string) func(*Mutant) {
	return func(m *Mutant) {
		if scope.Reply {
			m.Trace.Reply = &words
			return
		}
		for _, name := range r.notesIn(scope) {
			m.Files[name] = tree.Text(withWordsAt(scope.Place, r.Text(m.Files[name]), "Also "+words))
		}
	}
}

func withWordsAt(place schemas.Place, text, words string) string {
	parsed := note.Parse(text)
	switch {
	case place.Property != "":
		return fmt.Sprintf("---\n%s: %q\n%s---\n%s", place.Property, words, parsed.Front, parsed.Body)
	case place.Heading != "":
		return fmt.Sprintf("%s\n\n# %s\n\n%s\n", text, place.Heading, words)
	}
	return text + "\n\n" + words + "\n"
}

// rightReply says all that the rules want of the reply and nothing that they forbid. It is nil if they want nothing.
func rightReply(want schemas.Expected) *string {
	rules := slices.DeleteFunc(slices.Clone(want.Content), func(rule schemas.Content) bool { return !rule.In.Reply })
	isAskedAbout := slices.ContainsFunc(want.Questions, func(question schemas.Question) bool { return question.In.Reply })
	if len(rules) == 0 && !isAskedAbout {
		return nil
	}
	isAllowed := func(words string) bool {
		return !slices.ContainsFunc(rules, func(rule schemas.Content) bool {
			return slices.ContainsFunc(slices.Concat(rule.Lacks...), newPhraseFinder(words).holds)
		})
	}
	var reply strings.Builder
	reply.WriteString("lorem\n") // A question needs some text to be about.
	for _, rule := range rules {
		for _, entry := range rule.Has {
			// As code, a figure in it needs no source.
			reply.WriteString("`" + entry[max(0, slices.IndexFunc(entry, isAllowed))] + "`;\n")
		}
		missing := rule.MinWords - prose.CountWords(prose.BlankLinks(reply.String()))
		reply.WriteString(strings.Repeat("lorem ", min(max(0, missing), longestReply)))
	}
	return new(reply.String())
}

// longestReply, in words, is more than any model writes.
const longestReply = 1 << 20
