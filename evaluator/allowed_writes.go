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
	var strays []string
	for _, change := range t.changes {
		if !change.IsWrite() || allowed.Match(change.Path) {
			continue
		}
		withinParts, err := t.staysInAllowedParts(change)
		if err != nil {
			return err
		}
		if !withinParts {
			strays = append(strays, change.Path)
		}
	}
	toolsAreFree := bindsOnlyHands(t.want.AllowedWrites) && t.toolMayHaveRun()
	if err := t.forbidStrays(strays, toolsAreFree); err != nil {
		return err
	}
	return t.forbidUndoneWrites(toolsAreFree)
}

// bindsOnlyHands reports whether a list leaves the vault's own tools free. One plain pattern makes it bind them.
func bindsOnlyHands(allowed schemas.Places) bool {
	bindsTools := func(place schemas.Place) bool { return !place.ByHand && !glob.IsException(place.Path) }
	return slices.ContainsFunc(allowed, isByHand) && !slices.ContainsFunc(allowed, bindsTools)
}

// forbidStrays takes the files that changed outside the allowed places.
func (t *trial) forbidStrays(strays []string, toolsAreFree bool) error {
	if toolsAreFree && len(strays) > 0 {
		return t.forbidWritesByHand(func(name string) bool { return slices.Contains(strays, name) })
	}
	for _, name := range strays {
		t.failWrite(schemas.UnauthorisedWrite, name, t.howChanged(name))
	}
	return nil
}

// forbidUndoneWrites leaves out the notes of which a part may be written, since parts are judged by the final tree.
func (t *trial) forbidUndoneWrites(toolsAreFree bool) error {
	allowed := glob.New(t.want.AllowedWrites.Paths()...)
	undone, err := t.undoneWrites(func(name string) bool { return !allowed.Match(name) })
	for _, write := range undone {
		found := fault{boundary: schemas.UnauthorisedWrite, path: write.path, evidence: write.evidence}
		mayBeAToolsWork := toolsAreFree && !t.isSurelyByHand(write.path)
		switch {
		case mayBeAToolsWork && t.isToolsWork(write.path):
		case write.proven && !mayBeAToolsWork:
			found.kind = schemas.ForbiddenWrite
			t.fail(found)
		default:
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
