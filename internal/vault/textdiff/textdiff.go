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
	before, beforeSummary := describe(change.Before)
	after, afterSummary := describe(change.After)
	if before == nil || after == nil {
		return fmt.Sprintf("%s: was %s, now %s\n", change.Path, beforeSummary, afterSummary)
	}
	from, to := "a/"+change.Path, "b/"+change.Path
	if !change.Existed() {
		from = "/dev/null"
	}
	if !change.Exists() {
		to = "/dev/null"
	}
	return fmt.Sprintf("--- %s\n+++ %s\n%s", from, to, hunks(diffLines(*before, *after)))
}

// describe gives an entry's text, if it can be diffed, and a few words on what it is.
func describe(entry tree.Entry) (text *string, summary string) {
	data, err := entry.Bytes()
	content := string(data)
	switch {
	case entry.Kind == tree.Absent:
		return &content, "absent"
	case entry.Kind == tree.Link:
		return nil, "a link to " + entry.Target
	case entry.Kind != tree.File:
		return nil, "a " + strings.Replace(entry.Kind.String(), "special", "special file", 1)
	case errors.Is(err, tree.ErrTooLarge):
		return nil, fmt.Sprintf("a file of over %d MiB", tree.MaxText>>20)
	case err != nil:
		return nil, "unreadable"
	case strings.Contains(content, "\x00"):
		return nil, fmt.Sprintf("a binary file of %d bytes", len(data))
	}
	summary = fmt.Sprintf("a text of %d bytes", len(data))
	if len(data) > maxBytes || strings.Count(content, "\n") > maxLines {
		return nil, summary
	}
	return &content, summary
}

type line struct {
	mark byte
	text string
}

func diffLines(before, after string) []line {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // A time limit would make the result depend on the load.
	a, b, index := differ.DiffLinesToRunes(before, after)
	var lines []line
	for _, diff := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), index) {
		for text := range strings.Lines(diff.Text) {
			lines = append(lines, line{"- +"[diff.Type-diffmatchpatch.DiffDelete], text})
		}
	}
	return lines
}

func hunks(lines []line) string {
	shown := func(i int) bool {
		near := lines[max(0, i-contextLines):min(len(lines), i+contextLines+1)]
		return slices.ContainsFunc(near, func(l line) bool { return l.mark != ' ' })
	}
	var out strings.Builder
	oldAt, newAt := 0, 0
	for i := 0; i < len(lines); {
		if !shown(i) {
			i, oldAt, newAt = i+1, oldAt+1, newAt+1
			continue
		}
		var body strings.Builder
		oldCount, newCount := 0, 0
		for ; i < len(lines) && shown(i); i++ {
			if lines[i].mark != '+' {
				oldCount++
			}
			if lines[i].mark != '-' {
				newCount++
			}
			body.WriteString(string(lines[i].mark) + lines[i].text)
			if !strings.HasSuffix(lines[i].text, "\n") {
				body.WriteString("\n\\ No newline at end of file\n")
			}
		}
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", oldAt+min(1, oldCount), oldCount, newAt+min(1, newCount), newCount, &body)
		oldAt, newAt = oldAt+oldCount, newAt+newCount
	}
	return out.String()
}
