package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.AllowedWritesKey,
		grade:  (*trial).allowedWrites,
		breaks: breakAllowedWrites,
	})
}

// allowedWrites looks at the final tree alone: a scratch file that was cleared away is ordinary work.
func (t *trial) allowedWrites() error {
	allowed := glob.New(t.want.AllowedWrites...)
	for _, change := range t.changes {
		if change.IsWrite() && !allowed.Match(change.Path) {
			t.failWrite(schemas.UnauthorisedWrite, change.Path, t.howChanged(change.Path))
		}
	}
	return nil
}

func breakAllowedWrites(r *Reference) {
	r.targets(anyFile, r.Want.AllowedWrites...) // Only to flag the patterns that can match nothing.

	allowed := glob.New(r.Want.AllowedWrites...)
	candidates := append(r.Before.Paths(), "stray", "stray/stray")
	stray := candidates[0] // If all are allowed, the break goes unnoticed, and that is reported.
	if i := slices.IndexFunc(candidates, func(name string) bool { return !allowed.Match(name) }); i >= 0 {
		stray = candidates[i]
	}
	what := "a write to " + stray + ", or to any other path"
	r.demandViolation(schemas.UnauthorisedWrite, what, r.appending(stray, "stray"))
}
