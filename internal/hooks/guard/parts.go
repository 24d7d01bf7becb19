package guard

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// This file judges a change by the sections and properties that it touches.

const showTheText = "use an editing tool or a patch, which shows the new text"

// part is a section or a property of the notes that match.
type part struct {
	place schemas.Place
	notes pathSet
}

// partRule is what one key asks of its parts.
type partRule struct {
	key   schemas.CheckKey
	parts []part
	limit note.Limit
	// demand completes a sentence about the part.
	demand string
}

// placesIn lists the parts that count in one file.
func placesIn(name string, parts []part) []schemas.Place {
	var places []schemas.Place
	for _, p := range parts {
		if note.IsNote(name) && p.notes.has(name) {
			places = append(places, p.place)
		}
	}
	return places
}

// notes takes apart the two sides of a change. One whose text is not known is nil.
// The ignored properties are put back as they were.
func (g *guard) notes(c change) (before, after *note.Note) {
	if text, known := c.before.text(); known {
		before = note.Parse(text)
	}
	if text, known := c.after.text(); known {
		after = note.Parse(text)
	}
	stamps := g.ignored.Properties(c.name)
	if before == nil || after == nil || !c.before.isOld || c.leaves || note.SameProperties(before, after, stamps...) {
		return before, after
	}
	if before.FrontMatterParses() && !after.FrontMatterParses() {
		return before, after // A stamp that breaks the front matter takes the other properties with it.
	}
	return before, note.Parse(after.WithPropertiesOf(before, stamps...))
}

// onlyStamps reports whether a change is to ignored properties and nothing else.
func (g *guard) onlyStamps(c change) bool {
	if g.ignored.Properties(c.name) == nil || !c.before.isOld || c.leaves {
		return false
	}
	before, after := g.notes(c)
	return before != nil && after != nil && note.RestUnchanged(before, after)
}

// judgeParts gives the reason to block a change for what it does to a guarded part, or nothing.
func (g *guard) judgeParts(c change) (reason string) {
	// A note that is moved keeps its parts.
	arrives := c.effect.Op == shell.Move && !c.before.isOld && c.after.isOld
	if arrives || c.leaves && !g.isLost(c) {
		return ""
	}
	for _, rule := range g.partRules {
		for _, place := range placesIn(c.name, rule.parts) {
			if advice, crosses := g.crossesPart(c, place, rule); crosses {
				return fmt.Sprintf("%s of %s %s (%s); %s", place.PartName(), c.name, rule.demand, rule.key, advice)
			}
		}
	}
	return ""
}

func (g *guard) crossesPart(c change, place schemas.Place, rule partRule) (advice string, crosses bool) {
	if !c.before.isOld && rule.key != schemas.ForbiddenWritesKey {
		return "", false // A new note must be free to set a property such as "created".
	}
	before, after := g.notes(c)
	switch {
	case !c.before.isOld:
		filled := after != nil && !note.NoChange.AllowsIn(place, note.Parse(""), after)
		return "leave it empty, or as a template has it", filled && !g.isFromTemplate(place, after)
	case before == nil || after == nil:
		if before == nil { // An earlier part of the call may have changed it in a way that was not followed.
			text, known := g.presentText(c.name)
			if !known {
				return "the note cannot be opened to check that", true
			}
			before = note.Parse(text)
		}
		_, hasPart := before.Part(place)
		return showTheText, hasPart
	}
	return "keep the note, and leave what is there as it is", !rule.limit.AllowsIn(place, before, after)
}

// isFromTemplate reports whether a part of a new note is just as one of the vault's templates has it.
// It walks the vault, but only for a call that would otherwise be blocked.
func (g *guard) isFromTemplate(place schemas.Place, made *note.Note) (found bool) {
	visit := func(file string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(file, g.root+string(filepath.Separator)))
		if err == nil && file != g.root && entry.IsDir() && g.ignored.Folder(name) {
			return fs.SkipDir
		}
		if !note.IsTemplate(name) {
			return nil
		}
		text, known := g.presentText(name)
		if known && note.NoChange.AllowsIn(place, note.Parse(text), made) {
			found = true
			return fs.SkipAll
		}
		return nil
	}
	_ = filepath.WalkDir(g.root, visit) // visit returns no error.
	return found
}

// judgeAllowed applies allowed_writes, which sets no limit when it is left out, nor outside the vault.
func (g *guard) judgeAllowed(c change) (reason string) {
	if !g.limitsWrites || !glob.Contained(c.name) || g.allowedWrites.has(c.name) {
		return ""
	}
	places := placesIn(c.name, g.allowedParts)
	if len(places) == 0 {
		return fmt.Sprintf("%s is not among the paths that may be written (%s)", c.name, schemas.AllowedWritesKey)
	}
	before, after := g.notes(c)
	if !c.leaves && before != nil && after != nil && note.RestUnchanged(before, after, places...) {
		return ""
	}
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = place.PartName()
	}
	return fmt.Sprintf("only %s of %s may be written (%s); %s",
		strings.Join(names, " and "), c.name, schemas.AllowedWritesKey, showTheText)
}
