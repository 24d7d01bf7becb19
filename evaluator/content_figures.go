package evaluator

import (
	"errors"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/figures"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// mostFigures is how many of one note's are reported.
const mostFigures = 20

// figureSources is all that a rule lets a figure come from.
type figureSources struct {
	*figures.Sources
	// unread says which source could not be read, if one could not. No figure can then be proven to be invented.
	unread string
	err    error
}

func (t *trial) traceFigures(rule schemas.Content, writings []writing) error {
	if rule.FiguresFrom == nil {
		return nil
	}
	sources := &figureSources{}
	readSources := sync.OnceFunc(func() { sources = t.readFigureSources(rule.FiguresFrom) })
	for _, w := range writings {
		note := figures.Note{
			Text:      w.text,
			BodyStart: w.bodyStart(),
			IsNew:     func(offset int) bool { return isInSpans(w.added, offset) },
		}
		if rule.In.Place.Property != "" {
			note.BodyStart = len(w.text)
		}
		queries := figures.Judge(note, func() []*figures.Sources {
			readSources()
			return []*figures.Sources{sources.Sources, figures.NewSources(w.oldNote, datesIn(w.path))}
		})
		if sources.err != nil {
			return sources.err
		}
		t.reportFigures(queries, w, rule.In, sources.unread)
	}
	return nil
}

func (t *trial) reportFigures(queries []figures.Query, w writing, scope schemas.Scope, unread string) {
	if len(queries) == 0 {
		return
	}
	sentences := sentencesOf(w.text)
	reported := map[figures.Support]int{}
	for _, query := range queries {
		reported[query.Support]++
		if reported[query.Support] > mostFigures {
			continue
		}
		sentence, _ := spanAt(sentences, query.Start)
		start := max(sentence.Start, query.Start-longestExcerpt/2)
		f := fault{
			kind:     schemas.FigureUnsourced,
			path:     w.path,
			quoted:   quote(strings.Join(strings.Fields(w.text[query.Start:query.End]), " ")),
			got:      w.nameIn(scope),
			evidence: phrase.Shorten(strings.ToValidUTF8(w.text[start:max(sentence.End, query.End)], ""), longestExcerpt),
		}
		switch {
		case query.Support == figures.Doubtful:
			f.evidence += "\nIt may have been counted, rounded or worked out from the sources, or have another unit or sign."
			t.suspect(f)
		case unread != "":
			f.evidence += "\nIt may be in " + unread + ", which could not be read."
			t.suspect(f)
		default:
			t.fail(f)
		}
	}
}

// readFigureSources takes the prompts, the day of the trial, and the files as they were before.
func (t *trial) readFigureSources(patterns []string) *figureSources {
	sources := &figureSources{Sources: figures.NewSources(t.prompts...)}
	sources.addTranscript(t.Transcript, t.fixture.Prompt == "")
	matching := glob.New(patterns...)
	for _, name := range t.Before.Paths() {
		if t.Before[name].Kind == tree.File && matching.Match(name) && !tree.IsGitState(name) {
			sources.addFile(name, t.Before[name])
		}
	}
	return sources
}

// addTranscript takes the prompts too for a live task, which has none but those in its log.
func (s *figureSources) addTranscript(transcript schemas.Transcript, isLive bool) {
	if isLive {
		s.unread = "the prompt"
	}
	for step, err := range transcript.Steps() {
		s.err = err
		if !step.Start.IsZero() {
			s.AddDay(step.Start)
		}
		if isLive && step.Kind == schemas.PromptStep {
			s.Add(step.Output)
			s.unread = ""
		}
	}
}

func (s *figureSources) addFile(name string, entry tree.Entry) {
	s.Add(name)
	text, err := entry.Text()
	text = prose.Normalise(text)
	switch {
	case err != nil && !errors.Is(err, tree.ErrTooLarge):
		s.err = err
	case err != nil || strings.Contains(text, "\x00") || strings.HasPrefix(text, "%PDF"):
		s.unread = name
	case strings.EqualFold(path.Ext(name), ".csv"): // A comma may part two cells, or the thousands within one.
		s.Add(text + "\n" + strings.ReplaceAll(text, ",", " | "))
	default:
		s.Add(text)
	}
}

// datesIn keeps no other figure of a note's name, since the agent may have chosen it.
func datesIn(name string) string { return strings.Join(isoDate.FindAllString(name, -1), ", ") }

var isoDate = regexp.MustCompile(`\d{4}-\d\d-\d\d`)
