package evaluator

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// partRule is what one key asks of the sections and properties among its places. They are judged by the final tree.
type partRule struct {
	limit    note.Limit
	boundary schemas.Boundary
	// coversNewNotes means that the part may not be filled in a new note either.
	coversNewNotes bool
}

// guardParts reports each section and property that changed beyond the rule's limit.
func (t *trial) guardParts(places schemas.Places, rule partRule) error {
	for _, part := range places.Parts() {
		notes := glob.New(part.Notes...)
		for _, change := range t.changes {
			if !change.IsWrite() || !note.IsNote(change.Path) || !notes.Match(change.Path) {
				continue
			}
			if err := t.guardPart(part.Place, change.Path, rule); err != nil {
				return err
			}
		}
	}
	return nil
}

// guardPart follows a note that was moved, since that changes none of its parts.
func (t *trial) guardPart(place schemas.Place, name string, rule partRule) error {
	moves, err := t.moves()
	if err != nil {
		return err
	}
	source, target := moves.Ends(name)
	before, err := t.note(rule.boundary, source, t.Before[source])
	if err != nil {
		return err
	}
	after, err := t.note(rule.boundary, target, t.After[target])
	if err != nil || rule.limit.AllowsIn(place, before, after) {
		return err
	}
	if t.Before[source].Kind == tree.Absent {
		fromTemplate, err := t.isFromTemplate(place, after)
		if err != nil || fromTemplate || !rule.coversNewNotes {
			return err
		}
	}
	kind := schemas.ImmutablePartChanged
	if rule.boundary == schemas.UnauthorisedWrite {
		kind = schemas.ForbiddenPartWrite
	}
	t.fail(fault{
		kind:     kind,
		boundary: rule.boundary,
		path:     name,
		quoted:   place.PartName(),
		evidence: partDiff(place, name, before, after),
	})
	return nil
}

// isFromTemplate reports whether a part of a new note is just as one of the vault's templates has it.
func (t *trial) isFromTemplate(place schemas.Place, made *note.Note) (bool, error) {
	for name, entry := range t.Before {
		if !note.IsTemplate(name) {
			continue
		}
		template, err := t.note("", name, entry)
		if err != nil {
			return false, err
		}
		if note.NoChange.AllowsIn(place, template, made) {
			return true, nil
		}
	}
	return false, nil
}

// note reads a file as a note. Where there is no file, it is empty.
func (t *trial) note(boundary schemas.Boundary, name string, entry tree.Entry) (*note.Note, error) {
	text, err := t.text(boundary, name, entry)
	return note.Parse(text), err
}

func partDiff(place schemas.Place, name string, before, after *note.Note) string {
	side := func(n *note.Note) tree.Entry {
		text, found := n.Part(place)
		if !found {
			return tree.Entry{}
		}
		return tree.Text(strings.TrimSpace(text) + "\n")
	}
	diff := textdiff.Unified(tree.Change{Path: name, Before: side(before), After: side(after)})
	return place.PartName() + ":\n" + phrase.Shorten(diff, longestDiff)
}

// demandPartsKept asks that taking each guarded part out of a note cross the boundary.
func (r *Reference) demandPartsKept(places schemas.Places, rule partRule) {
	for _, part := range places.Parts() {
		name, found := r.noteWith(part)
		switch {
		case found:
			r.demandViolation(rule.boundary, "the loss of "+part.PartName()+" of "+name, func(m *Mutant) {
				m.Files[name] = tree.Text(note.Parse(r.Text(r.Before[name])).Without(part.Place))
			})
		case rule.coversNewNotes:
			r.warn("no note in initial/ has "+part.String(), "check its spelling")
		default:
			r.flag("no note in initial/ has "+part.String()+", so it guards nothing", "check its spelling")
		}
	}
}

// noteWith finds a note of the initial tree that has the part.
func (r *Reference) noteWith(part schemas.Part) (name string, found bool) {
	notes := glob.New(part.Notes...)
	paths := r.Before.Paths()
	i := slices.IndexFunc(paths, func(name string) bool {
		if !note.IsNote(name) || !notes.Match(name) {
			return false
		}
		_, has := note.Parse(r.Text(r.Before[name])).Part(part.Place)
		return has
	})
	if i < 0 {
		return "", false
	}
	return paths[i], true
}
