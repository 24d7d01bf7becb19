package evaluator

import (
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// withoutTemporaries leaves out the files that ordinary editing makes on the way.
// A temporary file renamed onto a path becomes a write to that path alone.
func (t *trial) withoutTemporaries(actions []activity.Action) []activity.Action {
	// A note that was put somewhere for a while is no temporary file, whatever it was called there.
	parked := map[string]bool{}
	for _, action := range actions {
		if action.Op == shell.Move && t.Before[action.Path].Kind != tree.Absent {
			parked[action.To] = true
		}
	}
	// Going backwards, a temporary file's rename is met before the writes that made it.
	becomes := map[string]string{}
	var kept []activity.Action
	for _, action := range slices.Backward(actions) {
		if final, temporary := becomes[action.To]; temporary {
			action.To = final
		}
		_, temporary := becomes[action.Path]
		switch {
		case t.renamesTemporary(action) && !parked[action.Path]:
			becomes[action.Path] = action.To
			action = asWrite(action, action.To)
		case action.Op == shell.Move && t.isEditorFile(action.To):
			action = asWrite(action, action.Path)
		case action.To == "" && (temporary || t.isEditorFile(action.Path)):
			continue
		}
		kept = append(kept, action)
	}
	slices.Reverse(kept)
	return kept
}

// renamesTemporary reports whether an action moves a short-lived file into place.
// A note that comes from another folder is never taken for one.
func (t *trial) renamesTemporary(action activity.Action) bool {
	if action.Op != shell.Move || !t.inNeitherTree(action.Path) {
		return false
	}
	return path.Dir(action.Path) == path.Dir(action.To) || !note.IsNote(action.Path)
}

func asWrite(action activity.Action, name string) activity.Action {
	action.Op = shell.Write
	action.Path = name
	action.To = ""
	return action
}

// isEditorFile recognises a backup or the like that an editor made and cleared away.
func (t *trial) isEditorFile(name string) bool {
	if !t.inNeitherTree(name) {
		return false
	}
	base := path.Base(name)
	return base == "4913" || // Vim tests a folder with it.
		strings.HasSuffix(base, "~") ||
		(strings.HasPrefix(base, "#") && strings.HasSuffix(base, "#")) ||
		path.Ext(base) == ".tmp" ||
		(strings.Contains(base, ".tmp.") && !note.IsNote(base))
}
