// Package edit works out what an agent's editing tools leave in a file. It opens no file, and judges nothing.
// Codex's own format for patches is in package patch.
package edit

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// Past these limits an edit is not followed.
const (
	longestText      = 32 << 20
	mostReplacements = 100
)

// Apply gives a file's text after an edit. It fails if what the edit replaces is not there.
func Apply(text string, edit *schemas.Edit) (after string, ok bool) {
	switch {
	case edit == nil:
		return "", false
	case edit.Whole != nil:
		return *edit.Whole, true
	case edit.Diff != "":
		return applyDiff(text, edit.Diff)
	}
	return replace(text, edit.Replacements)
}

func replace(text string, replacements []schemas.Replacement) (after string, ok bool) {
	if len(replacements) == 0 || len(replacements) > mostReplacements {
		return "", false
	}
	text = prose.Normalise(text) // The tools find lines whatever their ends.
	for _, r := range replacements {
		old := prose.Normalise(r.Old)
		matches := strings.Count(text, old)
		switch {
		case old == "":
			text += r.New
		case matches == 0:
			return "", false // The tools match loosely, so it might still apply, and anywhere.
		case !r.All:
			text = strings.Replace(text, old, r.New, 1)
		case len(text)+matches*len(r.New) > longestText:
			return "", false
		default:
			text = strings.ReplaceAll(text, old, r.New)
		}
	}
	return text, true
}

// Append adds lines to a text that may have no final line end.
func Append(text string, lines []string) string {
	if len(lines) == 0 {
		return text
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + strings.Join(lines, "\n") + "\n"
}

// linesOf keeps blank lines, and drops the ends of all.
func linesOf(text string) []string {
	var lines []string
	for line := range strings.Lines(prose.Normalise(text)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}
