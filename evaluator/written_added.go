package evaluator

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// textEdit is a file as it was and as it is, with the sentences that the trial wrote in it.
type textEdit struct {
	// source is its path before the trial.
	source    string
	old, text string
	added     []prose.Span
	tooLarge  bool
}

// newTextEdit reads both sides of a change, and marks nothing as added yet.
func newTextEdit(before, after tree.Entry) (*textEdit, error) {
	old, oldErr := before.Text()
	text, err := after.Text()
	err = errors.Join(oldErr, err)
	if errors.Is(err, tree.ErrTooLarge) {
		return &textEdit{tooLarge: true}, nil
	}
	plain := func(text string) string { return strings.TrimLeft(prose.Normalise(text), "\ufeff") }
	return &textEdit{old: plain(old), text: plain(text)}, err
}

// findTextEdits compares each changed file with what it was, under whatever name. A sentence that left one note and
// arrived in another was moved. One that was copied from a note that still has it was added.
func findTextEdits(evidence Evidence, changes []tree.Change, moves damage.Moves) (map[string]*textEdit, error) {
	edits := map[string]*textEdit{}
	// gained is how many more times a sentence stands in the changed notes than it did.
	gained := map[string]int{}
	for _, change := range changes {
		source, target := moves.Ends(change.Path)
		if target != change.Path {
			continue
		}
		edit, err := newTextEdit(evidence.Before[source], evidence.After[target])
		if err != nil {
			return nil, err
		}
		edit.source = source
		edits[target] = edit
		if isBinary := strings.Contains(edit.old+edit.text, "\x00"); !isBinary || note.IsNote(target) {
			edit.compare(gained)
		}
	}
	for _, edit := range edits {
		edit.added = slices.DeleteFunc(edit.added, func(s prose.Span) bool { return gained[unwrapped(edit.text, s)] <= 0 })
		edit.dropOldLines()
	}
	return edits, nil
}

// compare marks the sentences that the note did not have, and adds what it gained and lost to the tally.
func (e *textEdit) compare(gained map[string]int) {
	unclaimed := map[string]int{}
	for _, span := range sentencesOf(e.old) {
		sentence := unwrapped(e.old, span)
		unclaimed[sentence]++
		gained[sentence]--
	}
	for _, span := range sentencesOf(e.text) {
		sentence := unwrapped(e.text, span)
		unclaimed[sentence]--
		gained[sentence]++
		if unclaimed[sentence] < 0 {
			e.added = append(e.added, span)
		}
	}
}

// dropOldLines is for lines with no full stops, as in a log, where a new one seems to lengthen an old sentence.
func (e *textEdit) dropOldLines() {
	if len(e.added) == 0 {
		return
	}
	wasThere := map[string]bool{}
	for _, sentence := range sentencesOf(e.old) {
		for _, entry := range entriesOf(e.old, sentence) {
			wasThere[unwrapped(e.old, entry)] = true
		}
	}
	var added []prose.Span
	for _, sentence := range e.added {
		entries := entriesOf(e.text, sentence)
		if len(entries) > 1 {
			entries = slices.DeleteFunc(entries, func(s prose.Span) bool { return wasThere[unwrapped(e.text, s)] })
		}
		added = append(added, entries...)
	}
	e.added = added
}

// entriesOf cuts a sentence before each line that does not plainly carry on from the last.
func entriesOf(text string, sentence prose.Span) []prose.Span {
	var entries []prose.Span
	offset := sentence.Start
	for line := range strings.Lines(text[sentence.Start:sentence.End]) {
		first, _ := utf8.DecodeRuneInString(prose.WithoutMarks(line))
		if len(entries) == 0 || !unicode.IsLower(first) {
			entries = append(entries, prose.Span{Start: offset})
		}
		offset += len(line)
		entries[len(entries)-1].End = offset
	}
	return entries
}

func unwrapped(text string, span prose.Span) string {
	return prose.Unwrapped(text[span.Start:span.End])
}
