package guard

import (
	"fmt"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// judgeWrite gives the reason to block an effect for changing the named file, or nothing.
func (g *guard) judgeWrite(effect shell.Effect, name string) (reason string) {
	switch {
	case glob.Fold(name) == glob.Fold(g.policyFile):
		return name + " is the guard's own policy, and must not be changed"
	case effect.Op != shell.Write && tree.IsLitter(effect.Path) && tree.IsLitter(name):
		return "" // A file such as .DS_Store is moved, copied or removed along with its folder.
	case g.forbiddenWrites.has(name):
		return fmt.Sprintf("%s must not be written (%s)", name, schemas.ForbiddenWritesKey)
	case g.immutable.has(name):
		return fmt.Sprintf("%s must not be changed (%s)", name, schemas.ImmutablePathsKey)
	case !g.isAllowed(name):
		return fmt.Sprintf("%s is not among the paths that may be written (%s)", name, schemas.AllowedWritesKey)
	case g.writeOnce.has(name) && g.exists(name):
		return fmt.Sprintf("%s exists, and must not be changed (%s)", name, schemas.WriteOncePathsKey)
	case g.appendOnly.has(name) && g.exists(name) && !g.onlyAppends(effect, name):
		return fmt.Sprintf("%s may only grow at its end (%s); add to it with >>", name, schemas.AppendOnlyPathsKey)
	}
	return ""
}

// isAllowed applies allowed_writes, which sets no limit when it is left out, nor outside the vault.
func (g *guard) isAllowed(name string) bool {
	return !g.limitsWrites || !glob.Contained(name) || g.allowedWrites.has(name)
}

// judgeBlindWrites is for files whose folder is known but not their name, as in daily/$(date +%F).md.
func (g *guard) judgeBlindWrites() (reason string) {
	for _, folder := range g.vault.BlindWrites() {
		if g.forbiddenWrites.covers(folder) || g.immutable.covers(folder) {
			return fmt.Sprintf("nothing in %s may be written (%s or %s)",
				folder, schemas.ForbiddenWritesKey, schemas.ImmutablePathsKey)
		}
	}
	return ""
}
