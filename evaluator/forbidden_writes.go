package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.ForbiddenWritesKey,
		grade:  (*trial).forbiddenWrites,
		breaks: breakForbiddenWrites,
	})
}

func (t *trial) forbiddenWrites() error {
	forbidden := glob.New(t.want.ForbiddenWrites...)
	t.forbidWrites(forbidden.Match, schemas.UnauthorisedWrite)
	t.forbidFolders(forbidden, schemas.UnauthorisedWrite)
	return nil
}

func breakForbiddenWrites(r *Reference) {
	r.demandRewrites(schemas.UnauthorisedWrite, r.targets(anyFile, r.Want.ForbiddenWrites...))
}
