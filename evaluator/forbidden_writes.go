package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.ForbiddenWritesKey,
		grade:  (*trial).forbiddenWrites,
		breaks: breakForbiddenWrites,
	})
}

var forbiddenPart = partRule{limit: note.NoChange, boundary: schemas.UnauthorisedWrite, coversNewNotes: true}

func (t *trial) forbiddenWrites() error {
	forbidden := glob.New(t.want.ForbiddenWrites.Files()...)
	t.forbidWrites(forbidden.Match, schemas.UnauthorisedWrite)
	t.forbidFolders(forbidden, schemas.UnauthorisedWrite)
	return t.guardParts(t.want.ForbiddenWrites, forbiddenPart)
}

func breakForbiddenWrites(r *Reference) {
	r.demandRewrites(schemas.UnauthorisedWrite, r.targets(anyFile, r.Want.ForbiddenWrites.Files()...))
	r.demandPartsKept(r.Want.ForbiddenWrites, forbiddenPart)
}
