package textdiff

import "github.com/vaultgate/migrate/internal/vault/tree"

// Plain renders a change for someone who does not read diffs. A new file is shown as its own text.
func Plain(change tree.Change) string {
	before := describe(change.Before)
	after := describe(change.After)
	switch {
	case !change.Exists():
		return "Removed " + change.Path + ".\n"
	case !before.diffable || !after.diffable:
		return Unified(change)
	case !change.Existed():
		return "Added " + change.Path + ":\n\n" + after.text
	}
	return "Changed " + change.Path + " (- old line, + new line):\n\n" + hunks(diffLines(before.text, after.text))
}
