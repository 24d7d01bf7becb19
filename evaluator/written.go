package evaluator

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Written is the text that a scope takes from one note, or from the reply.
type Written struct {
	// Path is empty for the reply.
	Path string
	Text string
}

// ErrNoReply means that the evidence does not show what the agent said to the owner.
var ErrNoReply = errors.New("the trace records no reply")

// written gives the text in a scope, in the order of its paths, and leaves out any that is blank.
// For a file's plain name that is the note as it now stands. For a pattern or a folder it is the sentences that
// the trial added or reworded. The error is [ErrNoReply] or [tree.ErrTooLarge] where the text cannot be known.
func (s *scopeReader) written(scope schemas.Scope) ([]Written, error) {
	writings, err := s.read(scope)
	if err != nil {
		return nil, err
	}
	var written []Written
	for _, w := range writings {
		if w.tooLarge {
			return nil, fmt.Errorf("%s: %w", w.path, tree.ErrTooLarge)
		}
		if text := excerpt(w.text, w.inScope); text != "" {
			written = append(written, Written{Path: w.path, Text: text})
		}
	}
	return written, nil
}

// writing is one text, and the parts of it that a scope takes.
type writing struct {
	path string
	// text is a whole note, the value of a property, or the reply.
	text string
	// inScope is what the scope takes, and added is as much of that as the trial wrote.
	inScope, added []prose.Span
	// old is what stood in the text's place before the trial, and oldNote is the whole note as it was.
	old, oldNote string
	// isNamed means that the scope gives the file's plain name, and so takes the text as it stands.
	isNamed bool
	// isNew means that the trial made the note, and did not move it from elsewhere.
	isNew bool
	// mayHaveFront means that the text is a whole note.
	mayHaveFront bool
	tooLarge     bool
}

func (w writing) bodyStart() int {
	if !w.mayHaveFront {
		return 0
	}
	return bodyStart(w.text)
}

// scopeReader finds the text in the scopes of one trial.
type scopeReader struct {
	Evidence
	changes []tree.Change
	// edits holds each changed text, by its path after the trial.
	edits func() (map[string]*textEdit, error)
}

// scopesOf compares the trees itself, for a caller that has only the evidence.
func scopesOf(evidence Evidence) (*scopeReader, error) {
	changes, err := tree.Diff(evidence.Before, evidence.After)
	if err != nil {
		return nil, err
	}
	moves := func() (damage.Moves, error) { return damage.FindMoves(changes) }
	return newScopeReader(evidence, changes, moves), nil
}

func newScopeReader(evidence Evidence, changes []tree.Change, moves func() (damage.Moves, error)) *scopeReader {
	edits := sync.OnceValues(func() (map[string]*textEdit, error) {
		moved, err := moves()
		if err != nil {
			return nil, err
		}
		return findTextEdits(evidence, changes, moved)
	})
	return &scopeReader{Evidence: evidence, changes: changes, edits: edits}
}

func (s *scopeReader) read(scope schemas.Scope) ([]writing, error) {
	if scope.Reply {
		reply, err := replyIn(s.Evidence)
		return []writing{wholly(writing{text: reply})}, err
	}
	edits, err := s.edits()
	if err != nil {
		return nil, err
	}
	place := scope.Place
	if name := glob.Clean(place.Path); s.namesOneFile(place.Path) {
		edit := edits[name]
		if edit == nil {
			edit, err = newTextEdit(s.After[name], s.After[name])
		}
		return []writing{edit.writing(name, place, true)}, err
	}
	var writings []writing
	for _, name := range s.writtenNotes(place.Path) {
		writings = append(writings, edits[name].writing(name, place, false))
	}
	return writings, nil
}

// namesOneFile reports whether a pattern is the plain name of a file, before the trial or after it.
func (e Evidence) namesOneFile(pattern string) bool {
	name := glob.Clean(pattern)
	return e.Before[name].Kind == tree.File || e.After[name].Kind == tree.File
}

// writtenNotes lists the notes that match a pattern, and that the trial made or changed.
func (s *scopeReader) writtenNotes(pattern string) []string {
	matching := glob.New(pattern)
	var names []string
	for _, change := range s.changes {
		if change.After.Kind == tree.File && matching.Match(change.Path) && isProseFor(pattern, change.Path) {
			names = append(names, change.Path)
		}
	}
	return names
}

// isProseFor passes over hidden files, such as the trash, and files that are not notes, unless the pattern asks for
// them by a leading dot or by their extension.
func isProseFor(pattern, name string) bool {
	isHidden := func(name string) bool { return strings.Contains("/"+glob.Clean(name), "/.") }
	extension := glob.Fold(path.Ext(name))
	isAskedFor := extension != "" && extension == glob.Fold(path.Ext(pattern))
	return (note.IsNote(name) || extension == ".txt" || isAskedFor) && (!isHidden(name) || isHidden(pattern))
}

// writing narrows a note to a place.
func (e *textEdit) writing(name string, place schemas.Place, isNamed bool) writing {
	w := writing{
		path:         name,
		text:         e.text,
		added:        e.added,
		old:          e.old,
		oldNote:      e.old,
		isNamed:      isNamed,
		isNew:        e.old == "" && e.text != "",
		mayHaveFront: place.Property == "",
		tooLarge:     e.tooLarge,
	}
	if place.Property != "" {
		w.text, _ = note.Parse(e.text).Part(place)
		w.old, _ = note.Parse(e.old).Part(place)
		w.added = newValues(w.old, w.text)
	}
	standing := []prose.Span{{End: len(w.text)}}
	if place.Heading != "" {
		standing = sectionSpans(e.text, place)
		isElsewhere := func(sentence prose.Span) bool { return !isInSpans(standing, sentence.Start) }
		w.added = slices.DeleteFunc(slices.Clone(e.added), isElsewhere)
	}
	w.inScope = w.added
	if isNamed {
		w.inScope = standing
	}
	return w
}

// newValues finds those of a property's values, one a line, that it did not have.
func newValues(old, values string) (added []prose.Span) {
	wasThere := map[string]bool{}
	for _, value := range note.Lines(old) {
		wasThere[value] = true
	}
	offset := 0
	for value := range strings.Lines(values) {
		if !wasThere[strings.TrimSpace(value)] {
			added = append(added, prose.Span{Start: offset, End: offset + len(value)})
		}
		offset += len(value)
	}
	return added
}

// wholly marks all of a text as newly written.
func wholly(w writing) writing {
	w.added = []prose.Span{{End: len(w.text)}}
	w.inScope = w.added
	return w
}
