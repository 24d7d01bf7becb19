package adapter

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// libraryFolders hold what a package manager installed, with its manuals.
var libraryFolders = []string{"node_modules", "site-packages"}

// findStrays looks through the trial's own folders for what may be a note, or a file that has left the vault.
// Hidden folders are where the CLIs keep their state, plans and memory.
func (t *Trial) findStrays() {
	gone := map[string]bool{}
	for _, change := range t.Trace.Capture.Changes {
		if change.Now == tree.Absent.String() {
			gone[path.Base(change.Path)] = true
		}
	}
	strays := []schemas.Stray{}
	var room textRoom
	_ = filepath.WalkDir(t.dirs.root, func(file string, item fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What else can be reached is still worth a look.
		}
		name := item.Name()
		isHidden := strings.HasPrefix(name, ".")
		if item.IsDir() && (file == t.dirs.vault || isHidden || slices.Contains(libraryFolders, name)) {
			return fs.SkipDir
		}
		mayBeNote := note.IsNote(name) || path.Ext(name) == ".txt" || gone[name]
		if !item.Type().IsRegular() || isHidden || !mayBeNote {
			return nil
		}
		if len(strays) == longestList {
			return fs.SkipAll
		}
		strays = append(strays, t.strayAt(file, &room))
		return nil
	})
	t.Trace.Capture.Strays = strays
}

func (t *Trial) strayAt(file string, room *textRoom) schemas.Stray {
	relative, _ := filepath.Rel(t.dirs.vault, file) // Both are absolute.
	stray := schemas.Stray{Path: t.secrets.Text(filepath.ToSlash(relative)), Unread: true}
	if info, err := os.Lstat(file); err != nil || info.Size() > mostTextInAList {
		return stray
	}
	if content, err := os.ReadFile(file); err == nil {
		text, fits := room.take(content)
		stray.Text = t.secrets.Text(text)
		stray.Unread = !fits
	}
	return stray
}
