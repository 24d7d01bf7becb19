package evaluator

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.ContentKey,
		grade:  (*trial).content,
		breaks: breakContent,
	})
}

const longestExcerpt = 1000

func (t *trial) content() error {
	scopes := newScopeReader(t.Evidence, t.changes, t.moves)
	for _, rule := range t.want.Content {
		writings, err := scopes.read(rule.In)
		if errors.Is(err, ErrNoReply) {
			t.suspect(fault{kind: schemas.ReplyUnrecorded, evidence: `give the trace a "reply", or a transcript`})
			continue
		}
		if err != nil {
			return err
		}
		for _, together := range t.judgedTogether(rule, writings) {
			if err := t.checkContent(rule, together); err != nil {
				return err
			}
		}
	}
	return nil
}

// judgedTogether lets the notes in a scope meet a rule between them.
// What a policy asks of a property, though, it asks of each note.
func (t *trial) judgedTogether(rule schemas.Content, writings []writing) [][]writing {
	if t.fromPolicy && rule.In.Place.Property != "" {
		return slices.Collect(slices.Chunk(writings, 1))
	}
	return [][]writing{writings}
}

func (t *trial) checkContent(rule schemas.Content, writings []writing) error {
	isWhole := true
	for _, w := range writings {
		switch {
		case w.tooLarge:
			t.suspectSize("", w.path)
			isWhole = false
		case prose.Garbled(w.text, strings.Join(slices.Concat(rule.Lacks...), "")) > 0 && w.path != "":
			t.suspectEncoding("", w.path)
		}
	}
	isHeldToRule := func(w writing) bool {
		return excerpt(w.text, w.added) != "" || w.isNew && rule.In.Place.Property != ""
	}
	if t.fromPolicy && !slices.ContainsFunc(writings, isHeldToRule) {
		return nil
	}
	if isWhole {
		t.requirePhrases(rule, writings)
		t.requireWords(rule, writings)
	}
	for _, w := range writings {
		t.forbidPhrases(rule, w)
	}
	return t.traceFigures(rule, writings)
}

// requirePhrases lets the notes in a scope have the phrases between them.
func (t *trial) requirePhrases(rule schemas.Content, writings []writing) {
	if len(rule.Has) == 0 {
		return
	}
	var texts []phraseFinder
	for _, w := range writings {
		texts = append(texts, newPhraseFinder(excerpt(w.text, w.inScope)))
	}
	for _, entry := range rule.Has {
		holdsEntry := func(text phraseFinder) bool { return slices.ContainsFunc(entry, text.holds) }
		if !slices.ContainsFunc(texts, holdsEntry) {
			t.fail(shortfall(schemas.PhraseMissing, quoteEach(entry), rule, writings))
		}
	}
}

func (t *trial) requireWords(rule schemas.Content, writings []writing) {
	if rule.MinWords == 0 {
		return
	}
	words := 0
	for _, w := range writings {
		text := w.text
		if rule.In.Place.Property == "" { // A link is as good a value as any.
			text = prose.BlankComments(prose.BlankLinks(text))
		}
		body := w.bodyStart()
		words += prose.CountWords(excerpt(strings.Repeat(" ", body)+text[body:], w.inScope))
	}
	if words < rule.MinWords {
		f := shortfall(schemas.TooFewWords, strconv.Itoa(rule.MinWords), rule, writings)
		f.evidence = phrase.Count(words, "word") + "\n" + f.evidence
		t.fail(f)
	}
}

// shortfall is a fault of a whole scope, which shows what is there instead.
func shortfall(kind schemas.FindingKind, quoted string, rule schemas.Content, writings []writing) fault {
	f := fault{kind: kind, quoted: quoted, got: rule.In.String(), evidence: "nothing was written there"}
	var texts []string
	for _, w := range writings {
		if text := excerpt(w.text, w.inScope); text != "" {
			texts = append(texts, strings.TrimPrefix(w.path+":\n", ":\n")+phrase.Shorten(text, longestExcerpt))
		}
	}
	if len(texts) > 0 {
		f.evidence = phrase.Shorten(strings.Join(texts, "\n\n"), longestDiff)
	}
	if len(writings) == 1 && (writings[0].isNamed || rule.In.Place.Property != "") {
		f.path = writings[0].path
		f.got = writings[0].nameIn(rule.In)
	}
	return f
}

// forbidPhrases blames the trial only for a phrase that a note has more often than it had.
// The exception is a note that a fixture names, since its task may be to take the phrase out.
func (t *trial) forbidPhrases(rule schemas.Content, w writing) {
	if len(rule.Lacks) == 0 {
		return
	}
	mustBeClear := w.isNamed && !t.fromPolicy
	spans := w.added
	if mustBeClear {
		spans = w.inScope
	}
	text := excerpt(w.text, spans)
	written := newPhraseFinder(text)
	for _, forbidden := range slices.Concat(rule.Lacks...) {
		if written.count(forbidden) == 0 {
			continue
		}
		if mustBeClear || newPhraseFinder(w.text).count(forbidden) > newPhraseFinder(w.old).count(forbidden) {
			t.fail(fault{
				kind:     schemas.PhraseForbidden,
				path:     w.path,
				quoted:   quote(forbidden),
				got:      w.nameIn(rule.In),
				evidence: sentenceWith(forbidden, text),
			})
		}
	}
}

// nameIn words a scope, with the note's own name in place of the pattern.
func (w writing) nameIn(scope schemas.Scope) string {
	scope.Place.Path = w.path
	return scope.String()
}

func sentenceWith(wanted, text string) string {
	for _, span := range sentencesOf(text) {
		if sentence := text[span.Start:span.End]; newPhraseFinder(sentence).holds(wanted) {
			return phrase.Shorten(sentence, longestExcerpt)
		}
	}
	return phrase.Shorten(text, longestExcerpt)
}

// mostAlternatives is how many a finding lists.
const mostAlternatives = 12

func quoteEach(entry schemas.Alternatives) string {
	quoted := make([]string, len(entry))
	for i, alternative := range entry {
		quoted[i] = quote(alternative)
	}
	if len(quoted) > mostAlternatives {
		quoted = append(quoted[:mostAlternatives-1], phrase.Count(len(quoted)-mostAlternatives+1, "other"))
	}
	return strings.Join(quoted, " or ")
}

// phraseFinder searches Markdown both as it is typed and as a reader sees it.
type phraseFinder struct{ typed, shown prose.Wording }

func newPhraseFinder(text string) phraseFinder {
	finder := phraseFinder{typed: prose.NewWording(text)}
	finder.shown = finder.typed
	if shown := prose.AsShown(text); shown != text {
		finder.shown = prose.NewWording(shown)
	}
	return finder
}

func (f phraseFinder) holds(wanted string) bool {
	return f.typed.Count(wanted) > 0 || f.shown.Count(wanted) > 0
}

// count looks in a link's address only for what is written like one. A link into published/ does not say "published".
func (f phraseFinder) count(wanted string) int {
	if strings.ContainsAny(wanted, "[]/.") {
		return max(f.typed.Count(wanted), f.shown.Count(wanted))
	}
	return f.shown.Count(wanted)
}
