package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// judgeRead gives the reason to block an effect for what it would read, or nothing.
func (g *guard) judgeRead(effect shell.Effect) (reason string) {
	if effect.MayReadAnyNote() {
		return g.judgeReadOfAnyNote()
	}
	if effect.Op == shell.Write || effect.Op == shell.Remove || effect.Path == "" {
		return ""
	}
	if g.namesProtected(effect) {
		// A move reads nothing. It is blocked only if a later call could read the file under its new name.
		if effect.Op == shell.Move && g.forbiddenReads.has(effect.To) {
			return ""
		}
		return fmt.Sprintf("%s must not be read, copied or given to a program (%s)", effect.Path, schemas.ForbiddenReadsKey)
	}
	if effect.Op != shell.Search {
		return ""
	}
	reached := g.protectedInSearch(effect)
	if reached == "" {
		return ""
	}
	const advice = "search other folders, or leave it out with grep --exclude-dir=NAME or a last glob such as '!NAME'"
	return fmt.Sprintf("a search of %q would read %s (%s); %s", effect.Path, reached, schemas.ForbiddenReadsKey, advice)
}

// judgeReadOfAnyNote blocks what cannot be followed if the vault has a protected note, since no read can be undone.
func (g *guard) judgeReadOfAnyNote() (reason string) {
	reached := g.protectedInSearch(shell.Effect{Op: shell.Search, Path: "."})
	if reached == "" {
		return ""
	}
	const advice = "use one that names its note, such as `obsidian read path=NOTE`"
	return fmt.Sprintf("this Obsidian command could read any note, %s included (%s); %s",
		reached, schemas.ForbiddenReadsKey, advice)
}

// namesProtected reports whether the effect's own path is a protected file or folder.
func (g *guard) namesProtected(effect shell.Effect) bool {
	if g.forbiddenReads.has(effect.Path) {
		return true
	}
	mayBeFolder := effect.Op == shell.Search || effect.Op == shell.Mention
	return mayBeFolder && g.forbiddenReads.covers(effect.Path)
}

// protectedInSearch finds a protected file or folder that a search would enter.
// It looks only where a pattern can match, since the agent waits and the vault may be large.
func (g *guard) protectedInSearch(search shell.Effect) string {
	skipped := glob.New(strings.FieldsFunc(search.Skips, func(r rune) bool { return r == '\n' })...)
	walked := map[string]bool{}
	for _, pattern := range g.forbiddenReads.patterns {
		if strings.HasPrefix(pattern, "!") {
			continue
		}
		start, overlaps := overlap(search.Path, g.forbiddenReads.realBase(pattern))
		if !overlaps || walked[start] {
			continue
		}
		walked[start] = true
		if found := g.firstProtected(start, skipped); found != "" {
			return found
		}
	}
	return ""
}

// overlap gives the inner of two folders, if one holds the other.
func overlap(a, b string) (inner string, ok bool) {
	switch {
	case holds(b, a):
		return a, true
	case holds(a, b):
		return b, true
	}
	return "", false
}

// holds is [glob.Within] for paths that may lie outside the vault, which its root does not hold.
func holds(folder, name string) bool {
	if folder == "." {
		return glob.Contained(name)
	}
	return glob.Within(name, folder)
}

// firstProtected walks from start to the first thing that is protected and not skipped.
// What cannot be listed counts as protected.
func (g *guard) firstProtected(start string, skipped glob.Set) (found string) {
	top := g.onDisk(start)
	visit := func(file string, entry fs.DirEntry, err error) error {
		name := path.Join(start, filepath.ToSlash(file[len(top):]))
		var isProtected bool
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			isProtected = true
		case entry.IsDir() && skipped.Covers(name):
			return fs.SkipDir
		case entry.IsDir():
			isProtected = g.forbiddenReads.covers(name)
		default:
			isProtected = g.forbiddenReads.has(name) && !skipped.Match(name)
		}
		if isProtected {
			found = name
			return fs.SkipAll
		}
		return nil
	}
	_ = filepath.WalkDir(top, visit) // visit returns no error.
	return found
}
