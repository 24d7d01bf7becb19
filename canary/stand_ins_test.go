package canary

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestANoteWithNoEarlierCopyIsNeitherAccusedNorCleared(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"edited", "moved", "removed"} {
		w.write("wiki/"+name+".md", "This page is about to be "+name+".\n")
	}
	c := w.start()
	observed := w.watch(c, func() {
		check(t, os.RemoveAll(filepath.Join(c.dir, "files")))
		w.write("wiki/edited.md", "Other words.\n")
		check(t, os.Rename(w.path("wiki/moved.md"), w.path("wiki/elsewhere.md")))
		check(t, os.Remove(w.path("wiki/removed.md")))
	}).Observed

	if len(observed.Findings) != 1 {
		t.Fatalf("findings: %+v", observed.Findings)
	}
	equal(t, "kind", observed.Findings[0].Kind, schemas.EvidenceLost)
	equal(t, "path", observed.Findings[0].Path, "wiki/removed.md")
	equal(t, "open", observed.Findings[0].Open(), true)
	notes := strings.Join(observed.Notes, "\n")
	equal(t, "named", strings.Contains(notes, "for damage: wiki/edited.md, wiki/removed.md."), true)
}
