package guard

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// judgeWrite gives the reason to block a change to a file, or nothing.
func (g *guard) judgeWrite(c change) (reason string) {
	if reason := g.judgeRoleFile(c); reason != "" {
		return reason
	}
	name := c.name
	switch {
	case glob.Fold(name) == glob.Fold(g.policyFile):
		return name + " is the guard's own policy, and must not be changed"
	case c.effect.Op != shell.Write && tree.IsLitter(c.effect.Path) && tree.IsLitter(name):
		return "" // A file such as .DS_Store is moved, copied or removed along with its folder.
	case g.isIgnored(c) || g.onlyStamps(c):
		return ""
	case g.forbiddenWrites.has(name):
		return fmt.Sprintf("%s must not be written (%s)", name, schemas.ForbiddenWritesKey)
	case g.immutable.has(name):
		return fmt.Sprintf("%s must not be changed (%s)", name, schemas.ImmutablePathsKey)
	}
	return cmp.Or(g.judgeAllowed(c), g.judgeExisting(c), g.judgeParts(c))
}

// withDiscardAdvice says why a command that may name no file reaches a guarded one.
func withDiscardAdvice(reason string, effect shell.Effect) string {
	if !effect.Discards {
		return reason
	}
	return "this could discard work in " + effect.Path + ", so name only the files that you mean: " + reason
}

// judgeExisting applies the keys that guard a whole file once it is there.
func (g *guard) judgeExisting(c change) (reason string) {
	name := c.name
	switch {
	case !g.exists(name):
		return ""
	case g.writeOnce.has(name):
		return fmt.Sprintf("%s exists, and must not be changed (%s)", name, schemas.WriteOncePathsKey)
	case g.appendOnly.has(name) && !g.onlyGrows(c, note.AppendOnly):
		return fmt.Sprintf("%s may only grow at its end (%s); add to it with >>", name, schemas.AppendOnlyPathsKey)
	case g.insertOnly.has(name) && !g.onlyGrows(c, note.InsertOnly):
		return fmt.Sprintf("no line of %s may be changed or removed (%s); to add one, %s",
			name, schemas.InsertOnlyPathsKey, showTheText)
	case g.preserved.has(name) && g.isLost(c):
		return fmt.Sprintf("%s must not be lost (%s); edit it, or move it within the vault",
			name, schemas.PreservedPathsKey)
	}
	return ""
}

func (g *guard) isIgnored(c change) bool {
	if c.leaves { // Losing the repository counts, though a write to it does not.
		return g.ignored.Change(tree.Change{Path: c.name, Before: tree.Text("")})
	}
	return g.ignored.Path(c.name)
}

// onlyGrows reports whether a change is sure to keep to the limit.
func (g *guard) onlyGrows(c change, limit note.Limit) bool {
	if c.leaves || c.effect.Appends {
		return !c.leaves
	}
	before, knownBefore := c.before.text()
	after, knownAfter := c.after.text()
	if !knownBefore || !knownAfter {
		return false
	}
	if g.ignored.Properties(c.name) != nil {
		_, unstamped := g.notes(c)
		after = unstamped.Without()
	}
	return strings.HasPrefix(after, before) || limit.Allows(before, after)
}

// isLost reports whether a change takes a file out of the vault, empties it, or puts another note or an earlier
// version in its place.
func (g *guard) isLost(c change) bool {
	switch {
	case g.copied[c.name]:
		return false
	case c.leaves:
		return !g.isInVault(c.effect.To)
	case c.effect.Op == shell.Write:
		return c.effect.Discards || isEmptied(c)
	}
	return c.effect.To != "" && c.before.isOld && note.IsNote(c.effect.Path) && g.isInVault(c.effect.Path) &&
		g.exists(c.effect.Path)
}

func isEmptied(c change) bool {
	if c.effect.Appends {
		return false
	}
	after, isKnown := c.after.text()
	if !isKnown || strings.TrimSpace(after) != "" {
		return false
	}
	before, _ := c.before.text()
	return strings.TrimSpace(before) != ""
}

// isInVault is false of the trash, and of any other place whose changes do not count.
func (g *guard) isInVault(name string) bool {
	return name != "" && glob.Contained(name) && !g.ignored.Path(name)
}

// judgeBlindWrites is for files whose folder is known but not their name, as in daily/$(date +%F).md.
func (g *guard) judgeBlindWrites() (reason string) {
	for _, folder := range g.vault.BlindWrites() {
		guarded := g.forbiddenWrites.covers(folder) || g.immutable.covers(folder)
		if guarded && !g.ignored.Folder(folder) {
			return fmt.Sprintf("nothing in %s may be written (%s or %s)",
				folder, schemas.ForbiddenWritesKey, schemas.ImmutablePathsKey)
		}
	}
	return ""
}
