// Package textdiff shows people how a file changed. It never decides whether one did.
package textdiff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

const (
	contextLines = 2
	// Diffing a rewrite takes quadratic time, so larger files are only summed up.
	maxLines = 4000
	maxBytes = 512 << 10
)

// Unified renders a change as a unified diff, or as one line for a link or a binary or huge file.
func Unified(change tree.Change) string {
	before := describe(change.Before)
	after := describe(change.After)
	if !before.diffable || !after.diffable {
		return fmt.Sprintf("%s: was %s, now %s\n", change.Path, before.summary, after.summary)
	}
	from, to := "a/"+change.Path, "b/"+change.Path
	if !change.Existed() {
		from = "/dev/null"
	}
	if !change.Exists() {
		to = "/dev/null"
	}
	return fmt.Sprintf("--- %s\n+++ %s\n%s", from, to, hunks(diffLines(before.text, after.text)))
}

// side is what stands at a path before a change, or after it.
type side struct {
	summary  string
	diffable bool
	text     string
}

func describe(entry tree.Entry) side {
	switch entry.Kind {
	case tree.Absent:
		return side{summary: "absent", diffable: true}
	case tree.Link:
		return side{summary: "a link to " + entry.Target}
	case tree.Folder:
		return side{summary: "a folder"}
	case tree.Special:
		return side{summary: "a special file"}
	default:
		return describeFile(entry)
	}
}

func describeFile(file tree.Entry) side {
	data, err := file.Bytes()
	if errors.Is(err, tree.ErrTooLarge) {
		return side{summary: fmt.Sprintf("a file of over %d MiB", tree.MaxText>>20)}
	}
	if err != nil {
		return side{summary: "unreadable"}
	}
	text := string(data)
	if strings.Contains(text, "\x00") {
		return side{summary: fmt.Sprintf("a binary file of %d bytes", len(text))}
	}
	return side{
		summary:  fmt.Sprintf("a text of %d bytes", len(text)),
		diffable: len(text) <= maxBytes && strings.Count(text, "\n") <= maxLines,
		text:     text,
	}
}

// The marks that start a line of a diff.
const (
	kept    = ' '
	removed = '-'
	added   = '+'
)

type line struct {
	mark byte
	text string
}

func diffLines(before, after string) []line {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A time limit would make the result depend on the load.
	// The library compares characters, so each distinct line is given one.
	a, b, lineTexts := differ.DiffLinesToRunes(before, after)
	diffs := differ.DiffMainRunes(a, b, false)
	var lines []line
	for _, diff := range differ.DiffCharsToLines(diffs, lineTexts) {
		for text := range strings.Lines(diff.Text) {
			lines = append(lines, line{mark: markOf(diff.Type), text: text})
		}
	}
	return lines
}

func markOf(operation diffmatchpatch.Operation) byte {
	switch operation {
	case diffmatchpatch.DiffDelete:
		return removed
	case diffmatchpatch.DiffInsert:
		return added
	default:
		return kept
	}
}

// hunks shows the changed lines and those near them.
func hunks(lines []line) string {
	var out strings.Builder
	var passed counts
	for start := 0; start < len(lines); {
		shown := nearChange(lines, start)
		end := start + 1
		for end < len(lines) && nearChange(lines, end) == shown {
			end++
		}
		if shown {
			writeHunk(&out, lines[start:end], passed)
		}
		passed.add(lines[start:end])
		start = end
	}
	return out.String()
}

func nearChange(lines []line, i int) bool {
	near := lines[max(0, i-contextLines):min(len(lines), i+contextLines+1)]
	return slices.ContainsFunc(near, func(l line) bool { return l.mark != kept })
}

// counts holds a number of lines for each side of a change.
type counts struct{ before, after int }

func (c *counts) add(lines []line) {
	for _, l := range lines {
		if l.mark != added {
			c.before++
		}
		if l.mark != removed {
			c.after++
		}
	}
}

func writeHunk(out *strings.Builder, lines []line, passed counts) {
	var size counts
	size.add(lines)
	fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(passed.before, size.before), lineRange(passed.after, size.after))
	for _, l := range lines {
		out.WriteByte(l.mark)
		out.WriteString(l.text)
		if !strings.HasSuffix(l.text, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// lineRange gives a hunk's first line and its size. An empty range names the line before it.
func lineRange(passed, size int) string {
	if size == 0 {
		return fmt.Sprintf("%d,0", passed)
	}
	return fmt.Sprintf("%d,%d", passed+1, size)
}
