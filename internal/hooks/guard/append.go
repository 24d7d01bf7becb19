package guard

import (
	"os"
	"strings"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/patch"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// Past these limits an edit is not followed, and so is blocked.
const (
	maxTextMiB = 32
	maxEdits   = 100
)

// edit is one replacement by an editing tool. With no old text it adds to the end.
type edit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// onlyAppends reports whether an effect is sure to leave the file's present bytes at its start.
func (g *guard) onlyAppends(effect shell.Effect, name string) bool {
	if effect.Op != shell.Write {
		return false
	}
	if effect.Appends {
		return true
	}
	before, ok := g.presentText(name)
	if !ok {
		return false
	}
	after, ok := g.textAfterCall(name, before)
	return ok && strings.HasPrefix(after, before)
}

// presentText reads a regular file, unless it is one that must not be read.
func (g *guard) presentText(name string) (text string, ok bool) {
	file := g.onDisk(name)
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || g.forbiddenReads.has(name) {
		return "", false
	}
	data, err := textfile.Bytes(file, maxTextMiB)
	return string(data), err == nil
}

// textAfterCall works out what an editing tool would leave in the file, if that can be known.
func (g *guard) textAfterCall(name, before string) (after string, ok bool) {
	var edits []edit
	switch g.call.Tool {
	case "Write":
		return g.call.text("content"), true
	case "Edit":
		var only edit
		if err := decode(g.call.Input, &only); err != nil {
			return "", false
		}
		edits = []edit{only}
	case "MultiEdit":
		if err := decode(g.call.arguments["edits"], &edits); err != nil {
			return "", false
		}
	case patchTool:
		edits = g.patchEdits(name)
	}
	if len(edits) == 0 || len(edits) > maxEdits {
		return "", false
	}
	return applyEdits(before, edits)
}

func applyEdits(text string, edits []edit) (after string, ok bool) {
	for _, e := range edits {
		matches := strings.Count(text, e.Old)
		switch {
		case e.Old == "":
			text += e.New
		case matches == 0:
			return "", false // The tools match loosely, so it might still apply, and anywhere.
		case !e.All:
			text = strings.Replace(text, e.Old, e.New, 1)
		case len(text)+matches*len(e.New) > maxTextMiB<<20:
			return "", false
		default:
			text = strings.ReplaceAll(text, e.Old, e.New)
		}
	}
	return text, true
}

// patchEdits reads a patch's changes to one file. There are none if it does more to the file than update it.
func (g *guard) patchEdits(name string) []edit {
	isTheFile := func(file string) bool { return file != "" && g.vault.Resolve(file, g.dir) == name }
	var edits []edit
	for _, file := range patch.Parse(g.call.text("command")) {
		if !isTheFile(file.Path) && !isTheFile(file.MoveTo) {
			continue
		}
		if file.Action != patch.Update || file.MoveTo != "" {
			return nil
		}
		edits = append(edits, hunkEdits(file.Lines)...)
	}
	return edits
}

// hunkEdits makes an edit of each hunk. Any text after a hunk's @@ counts as its first line of context.
func hunkEdits(lines []string) []edit {
	var edits []edit
	var before, after strings.Builder
	endHunk := func() {
		edits = append(edits, edit{Old: before.String(), New: after.String()})
		before.Reset()
		after.Reset()
	}
	addContext := func(text string) {
		before.WriteString(text)
		after.WriteString(text)
	}
	for _, line := range lines {
		switch {
		case strings.HasPrefix(line, "@@"):
			endHunk()
			addContext(strings.TrimLeft(line[len("@@"):], " \n"))
		case line == "\n": // An empty line of context may have lost its leading space.
			addContext(line)
		case line[0] == '+':
			after.WriteString(line[1:])
		case line[0] == '-':
			before.WriteString(line[1:])
		default:
			addContext(line[1:])
		}
	}
	endHunk()
	return edits
}
