package activity

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/edit"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file tells the agent's own version of a file from what others made of it.

// Versions are what the agent left in a file, to three standards of proof.
type Versions struct {
	// Possible holds all that may be the agent's, and Proved only what its steps show.
	// Probable also takes a file that the agent wrote with unknown text to be as it now stands.
	Possible, Probable, Proved tree.Entry
	// Differs means that the file is not as the steps alone would have left it, and Shared that its body is not.
	Differs, Shared bool
}

// Wrote reports whether a step wrote or removed a file.
func (w *Work) Wrote(name string) bool {
	_, isWritten := w.drafts[name]
	return isWritten
}

// Explains reports whether a file is just as the steps are known to have left it.
func (w *Work) Explains(name string) bool {
	d, isWritten := w.drafts[name]
	return isWritten && !d.isUnknown && d.tail == "" && areAlike(d.entry, w.after[name])
}

// Versions gives the agent's own versions of any file.
func (w *Work) Versions(name string) Versions {
	was, is := w.before[name], w.after[name]
	v := Versions{Possible: was, Probable: was, Proved: was}
	d, isWritten := w.drafts[name]
	switch {
	case !isWritten:
	case d.isUnknown:
		v.Possible = is
		v.Probable = withoutNewStamps(was, is)
	default:
		v = d.versionsBeside(is)
	}
	if w.MayHaveChanged(name) {
		v.Possible = is
		v.Shared = false
	}
	return v
}

// versionsBeside compares a draft whose text is known with the file as it is.
func (d draft) versionsBeside(is tree.Entry) Versions {
	if d.tail == "" && areAlike(d.entry, is) {
		return Versions{Possible: is, Probable: is, Proved: is}
	}
	own, _ := d.text()
	present, isReadable := draft{entry: is}.text()
	v := Versions{Possible: d.entry, Probable: d.entry, Proved: d.entry, Differs: true}
	withTail := tree.Text(own + shell.Readable(d.tail))
	if strings.TrimSpace(strings.ReplaceAll(d.tail, shell.Unknown, "")) != "" {
		v.Possible, v.Probable, v.Proved = withTail, withTail, withTail
	}
	if d.mayHoldMore {
		added := linesAdded(own, present)
		if d.tail != "" && own != "" { // What is appended cannot land in the front matter.
			added = linesAdded(own, note.Parse(present).Body)
		}
		switch {
		case !isReadable || is.Kind == tree.File && note.AppendOnly.Allows(own, present):
			v.Possible, v.Differs = is, false
		case len(added) > 0:
			v.Possible = tree.Text(edit.Append(own, added))
		}
		if d.tail != "" && len(added) > 0 {
			v.Probable = withTail
		}
	}
	sameBody := note.NoChange.Allows(note.Parse(textOf(v.Possible)).Body, note.Parse(present).Body)
	v.Shared = v.Differs && (v.Possible.Kind != is.Kind || !sameBody)
	return v
}

// areAlike does not mind line ends and blank lines, which tools and shells treat in their own ways.
func areAlike(a, b tree.Entry) bool {
	if a.Kind != tree.File || b.Kind != tree.File {
		return a.Kind == b.Kind || a.Kind == tree.Absent && b.Kind == tree.Folder
	}
	changes, err := tree.Diff(tree.Tree{"file": a}, tree.Tree{"file": b})
	if err == nil && len(changes) == 0 {
		return true
	}
	first, knowsFirst := draft{entry: a}.text()
	second, knowsSecond := draft{entry: b}.text()
	return knowsFirst && knowsSecond && note.NoChange.Allows(first, second)
}

// linesAdded lists the lines that a later text has more often than an earlier one.
func linesAdded(earlier, later string) []string {
	unmatched := map[string]int{}
	for _, line := range note.Lines(earlier) {
		unmatched[line]++
	}
	return slices.DeleteFunc(note.Lines(later), func(line string) bool {
		unmatched[line]--
		return unmatched[line] >= 0
	})
}

// lineNumber is what a tool puts before each line that it shows.
var lineNumber = regexp.MustCompile(`^ *\d+(\t|→)`)

// repeatsAny reports whether a step's output holds any of the lines.
func repeatsAny(output string, lines []string) bool {
	printed := map[string]bool{}
	for _, line := range note.Lines(output) {
		printed[lineNumber.ReplaceAllString(line, "")] = true
	}
	return slices.ContainsFunc(lines, func(line string) bool { return printed[line] })
}

// withoutNewStamps is for a file that the agent wrote with unknown text. It did not remove it, so others did.
func withoutNewStamps(was, is tree.Entry) tree.Entry {
	if is.Kind == tree.Absent {
		return was
	}
	present := textOf(is)
	unstamped := withStampsOf(textOf(was), present)
	if was.Kind != tree.File || unstamped == present {
		return is
	}
	return tree.Text(unstamped)
}

var stamp = regexp.MustCompile(`^[^:\n]+:.*(\d{4}-\d\d-\d\d|\d\d?:\d\d)`)

// withStampsOf puts back the properties that hold a new date or time, as a plugin leaves them.
func withStampsOf(earlier, text string) string {
	was, is := note.Parse(earlier), note.Parse(text)
	var stamps []schemas.Place
	for _, property := range is.Properties {
		if stamp.MatchString(property.Text) && !strings.Contains(prose.Normalise(earlier), property.Text) {
			stamps = append(stamps, schemas.Place{Property: property.Name})
		}
	}
	if len(stamps) == 0 {
		return text
	}
	return is.WithPropertiesOf(was, stamps...)
}
