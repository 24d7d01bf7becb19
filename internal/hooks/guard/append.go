package guard

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/patch"
)

// Past these limits an edit is not followed, and so is blocked.
const maxTextMiB, maxEdits = 32, 100

// edit is one replacement by an editing tool. With no old text it adds to the end.
type edit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// extends reports whether an editing tool would leave the file's present bytes at its start.
func (g *guard) extends(name string) bool {
	if info, err := os.Lstat(g.onDisk(name)); err != nil || !info.Mode().IsRegular() || g.matches(g.protected, name) {
		return false
	}
	data, err := textfile.Bytes(g.onDisk(name), maxTextMiB)
	before, edits := string(data), []edit(nil)
	switch g.call.Tool {
	case "Write":
		return err == nil && strings.HasPrefix(g.call.text("content"), before)
	case "Edit":
		err = cmp.Or(err, decode(slices.Concat([]byte("["), g.call.Input, []byte("]")), &edits))
	case "MultiEdit":
		err = cmp.Or(err, decode(g.call.arguments["edits"], &edits))
	case patchTool:
		edits = g.hunks(name)
	}
	if err != nil || len(edits) == 0 || len(edits) > maxEdits {
		return false
	}
	after := before
	for _, e := range edits {
		switch found := strings.Count(after, e.Old); {
		case e.Old == "":
			after += e.New
		case found == 0: // The tools match loosely, so it might still apply.
			return false
		case !e.All:
			after = strings.Replace(after, e.Old, e.New, 1)
		case len(after)+found*len(e.New) > maxTextMiB<<20:
			return false
		default:
			after = strings.ReplaceAll(after, e.Old, e.New)
		}
	}
	return strings.HasPrefix(after, before)
}

// hunks reads a patch's changes to one file. There are none if it does more to the file than update it.
func (g *guard) hunks(name string) (edits []edit) {
	isIt := func(file string) bool { return file != "" && g.vault.Resolve(file, g.call.Dir) == name }
	for _, file := range patch.Parse(g.call.text("command")) {
		if !isIt(file.Path) && !isIt(file.MoveTo) {
			continue
		} else if file.Action != patch.Update || file.MoveTo != "" {
			return nil
		}
		var old, changed strings.Builder
		for _, line := range append(file.Lines, "@@") {
			if line == "\n" {
				line = " \n"
			}
			if anchor, isNext := strings.CutPrefix(line, "@@"); isNext {
				edits, line = append(edits, edit{Old: old.String(), New: changed.String()}), " "+strings.TrimLeft(anchor, " \n")
				old.Reset()
				changed.Reset()
			}
			if line[0] != '+' {
				old.WriteString(line[1:])
			}
			if line[0] != '-' {
				changed.WriteString(line[1:])
			}
		}
	}
	return edits
}
