package damage

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// vault is one comparison in progress.
type vault struct {
	Report
	before, after tree.Tree
	// edits are the notes that were made, changed, moved or removed.
	edits []*edit
	// compared holds those notes as passages, if any text may have been lost.
	compared []*page
	// bases are the .base files that were made or changed.
	bases []tree.Change
	// gone maps each file that has left its path to its new path, which is empty if it has none.
	gone map[string]string
	// untouched lists the notes and canvases whose text was not changed, wherever they are now.
	untouched func() []string
	// filings keeps what [vault.filingOf] has worked out.
	filings map[*note.Note]filing
}

// edit is a file before and after. A new one has no source, and one that is gone has no target.
type edit struct {
	source, target string
	was, now       *note.Note
	// isExactMove means that only the path differs, and isMerge that other notes went into the target too.
	isExactMove, isMerge bool
	// isOpaque means that the source could not be read as text.
	isOpaque bool
}

// isComparable reports whether a note was there before, still is, and may have come to harm in itself.
func (e *edit) isComparable() bool {
	return e.source != "" && e.target != "" && !e.isExactMove && !e.isOpaque
}

func (v *vault) add(kind schemas.FindingKind, e *edit, name, evidence string) {
	v.Harms = append(v.Harms, Harm{
		Damage:   schemas.Damage{Kind: kind, Path: e.source},
		Now:      cmp.Or(e.target, e.source),
		Name:     name,
		Evidence: evidence,
	})
}

func newVault(before, after tree.Tree, changes []tree.Change) (*vault, error) {
	v := &vault{before: before, after: after, gone: map[string]string{}, filings: map[*note.Note]filing{}}
	v.untouched = sync.OnceValue(v.listUntouched)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c tree.Change) bool {
		return !IsVisible(c.Path) || (c.Before.Kind != tree.File && c.After.Kind != tree.File)
	})
	if !slices.ContainsFunc(changes, func(c tree.Change) bool { return c.Before.Kind == tree.File }) {
		return v, nil // New files harm nothing.
	}
	changes, err := v.takeExactMoves(changes)
	if err != nil {
		return nil, err
	}
	moves, err := FindMoves(changes)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if err := v.takeChange(change, moves); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func isRemoval(c tree.Change) bool { return c.Before.Kind == tree.File && c.After.Kind != tree.File }

// takeExactMoves pairs the files that are gone with the new ones that have their bytes, and returns the other changes.
func (v *vault) takeExactMoves(changes []tree.Change) ([]tree.Change, error) {
	if !slices.ContainsFunc(changes, isRemoval) {
		return changes, nil
	}
	newFiles := map[[sha256.Size]byte][]string{}
	for _, change := range changes {
		if change.Before.Kind == tree.File {
			continue
		}
		sum, err := change.After.Sum()
		if err != nil {
			return nil, err
		}
		newFiles[sum] = append(newFiles[sum], change.Path)
	}
	paired := map[string]bool{}
	for _, change := range changes {
		if !isRemoval(change) {
			continue
		}
		sum, err := change.Before.Sum()
		if err != nil {
			return nil, err
		}
		if len(newFiles[sum]) == 0 {
			continue
		}
		target := newFiles[sum][0]
		newFiles[sum] = newFiles[sum][1:]
		paired[change.Path], paired[target] = true, true
		if err := v.takeExactMove(change.Path, target); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(changes, func(c tree.Change) bool { return paired[c.Path] }), nil
}

func (v *vault) takeExactMove(source, target string) error {
	v.gone[source] = target
	if !note.IsNote(source) || !note.IsNote(target) {
		return nil
	}
	text, _, err := read(v.after[target])
	moved := note.Parse(text)
	v.edits = append(v.edits, &edit{source: source, target: target, was: moved, now: moved, isExactMove: true})
	return err
}

func (v *vault) takeChange(change tree.Change, moves Moves) error {
	e := &edit{}
	source, target := moves.Ends(change.Path)
	if source != change.Path {
		return nil // It is taken with its source.
	}
	if change.Before.Kind == tree.File {
		e.source = source
	}
	if v.after[target].Kind == tree.File {
		e.target = target
		e.isMerge = moves.merged[target]
	}
	switch {
	case isRemoval(change):
		v.gone[source] = e.target
	case extensionOf(change.Path) == ".base":
		v.bases = append(v.bases, change)
		return v.takeOverwrite(change)
	case !isCompared(change.Path):
		return v.takeOverwrite(change)
	}
	v.edits = append(v.edits, e)
	return v.readBothSides(e)
}

// isCompared reports whether a file's passages are compared when it is edited. Those of scripts and settings are not.
func isCompared(name string) bool {
	return note.IsNote(name) || isCanvas(name) || slices.Contains([]string{".txt", ".csv", ".tsv"}, extensionOf(name))
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

func (v *vault) readBothSides(e *edit) error {
	was, wasTooLarge, err := read(v.before[e.source])
	if err != nil {
		return err
	}
	now, isTooLarge, err := read(v.after[e.target])
	if err != nil {
		return err
	}
	isBinary := strings.Contains(was, "\x00") || (!note.IsNote(e.source) && !utf8.ValidString(was))
	e.isOpaque = wasTooLarge || isTooLarge || isBinary
	if e.isOpaque {
		was = ""
	}
	e.was, e.now = note.Parse(asMarkdown(e.source, was)), note.Parse(asMarkdown(e.target, now))
	if !e.isOpaque || e.source == "" || e.target == "" {
		return nil
	}
	onlyGrew, err := tree.Extends(v.before[e.source], v.after[e.target])
	switch {
	case onlyGrew:
	case isBinary:
		v.NotText = append(v.NotText, e.source)
	default:
		v.TooLarge = append(v.TooLarge, e.source)
	}
	return err
}

func read(entry tree.Entry) (text string, tooLarge bool, err error) {
	text, err = entry.Text()
	if errors.Is(err, tree.ErrTooLarge) {
		return "", true, nil
	}
	return text, false, err
}

func (v *vault) listUntouched() []string {
	edited := map[string]bool{}
	for _, e := range v.edits {
		edited[e.target] = !e.isExactMove
	}
	names := make([]string, 0, len(v.after))
	for name, entry := range v.after {
		if entry.Kind == tree.File && (note.IsNote(name) || isCanvas(name)) && !edited[name] && IsVisible(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
