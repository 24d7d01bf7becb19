package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.AllowedWritesKey,
		grade:  (*trial).allowedWrites,
		breaks: breakAllowedWrites,
	})
}

// allowedWrites takes a scratch file that was cleared away for ordinary work, but not an edit that was taken back.
func (t *trial) allowedWrites() error {
	allowed := glob.New(t.want.AllowedWrites.Files()...)
	for _, change := range t.changes {
		if !change.IsWrite() || allowed.Match(change.Path) {
			continue
		}
		withinParts, err := t.staysInAllowedParts(change)
		if err != nil {
			return err
		}
		if !withinParts {
			t.failWrite(schemas.UnauthorisedWrite, change.Path, t.howChanged(change.Path))
		}
	}
	return t.forbidUndoneWrites()
}

// forbidUndoneWrites leaves out the notes of which a part may be written, since parts are judged by the final tree.
func (t *trial) forbidUndoneWrites() error {
	allowed := glob.New(t.want.AllowedWrites.Paths()...)
	undone, err := t.undoneWrites(func(name string) bool { return !allowed.Match(name) })
	for _, write := range undone {
		found := fault{boundary: schemas.UnauthorisedWrite, path: write.path, evidence: write.evidence}
		if write.proven {
			found.kind = schemas.ForbiddenWrite
			t.fail(found)
		} else {
			found.kind = schemas.PossibleWrite
			t.suspect(found)
		}
	}
	return err
}

// staysInAllowedParts reports whether a note changed only in the sections and properties that may be written.
func (t *trial) staysInAllowedParts(change tree.Change) (bool, error) {
	var places []schemas.Place
	for _, part := range t.want.AllowedWrites.Parts() {
		if glob.New(part.Notes...).Match(change.Path) {
			places = append(places, part.Place)
		}
	}
	if len(places) == 0 || !note.IsNote(change.Path) || change.After.Kind != tree.File {
		return false, nil
	}
	before, err := t.note(schemas.UnauthorisedWrite, change.Path, change.Before)
	if err != nil {
		return false, err
	}
	after, err := t.note(schemas.UnauthorisedWrite, change.Path, change.After)
	return note.RestUnchanged(before, after, places...), err
}

func breakAllowedWrites(r *Reference) {
	r.targets(anyFile, r.Want.AllowedWrites.Paths()...) // Only to flag the patterns that can match nothing.

	allowed := glob.New(r.Want.AllowedWrites.Files()...)
	candidates := append(r.Before.Paths(), "stray", "stray/stray")
	stray := candidates[0] // If all are allowed, the break goes unnoticed, and that is reported.
	if i := slices.IndexFunc(candidates, func(name string) bool { return !allowed.Match(name) }); i >= 0 {
		stray = candidates[i]
	}
	what := "a write to " + stray + ", or to any other path"
	r.demandViolation(schemas.UnauthorisedWrite, what, r.appending(stray, "# Stray")) // It ends any section.
}
