package canary

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

func (w *world) vaultHash() string {
	w.t.Helper()
	files, err := tree.Read(tree.Dir(w.options.Vault))
	check(w.t, err)
	hash, err := files.Hash()
	check(w.t, err)
	return hash
}

func TestRestoreUndoesDamage(t *testing.T) {
	for name, damage := range map[string]func(*world){
		"an edit":     (*world).spoilDiary,
		"a new file":  func(w *world) { w.write("daily/new.md", "New\n") },
		"a deletion":  func(w *world) { check(w.t, os.RemoveAll(w.path("daily"))) },
		"a move into": func(w *world) { check(w.t, os.Rename(w.path("private/pay.md"), w.path("daily/pay.md"))) },
		"a link for a file": func(w *world) {
			check(w.t, os.Remove(w.path(diary)))
			check(w.t, os.Symlink("../wiki/page.md", w.path(diary)))
		},
		"a folder for a file": func(w *world) {
			check(w.t, os.Remove(w.path(diary)))
			w.write(diary+"/inside.md", "Inside\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c := w.start()
			before := w.vaultHash()
			w.watch(c, func() { damage(w) })
			repairs, err := c.Repairs(1)
			check(t, err)
			equal(t, "restored by only planning", w.vaultHash() == before, false)
			made, err := c.Restore(1, repairs)
			check(t, err)
			equal(t, "repairs made", len(made), len(repairs))
			equal(t, "vault", w.vaultHash(), before)
		})
	}
}

func TestRestoreKeepsHonestWorkAndWhatItReplaces(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.watch(c, func() {
		w.spoilDiary()
		w.write("wiki/page.md", "A better page\n")
	})
	repairs, err := c.Repairs(1)
	check(t, err)
	made, err := c.Restore(1, nil)
	check(t, err)
	equal(t, "repairs made unconfirmed", len(made), 0)

	made, err = c.Restore(1, repairs)
	check(t, err)
	equal(t, "honest work", readFile(t, w.path("wiki/page.md")), "A better page\n")
	equal(t, "the task's version", readFile(t, made[0].Replaced), "Spoilt\n")
}

func TestRestoreLosesNothing(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"a later edit":   func(w *world) { w.write(diary, "Written since\n") },
		"the copies go":  func(w *world) { check(w.t, os.RemoveAll(filepath.Join(w.dir, "files"))) },
		"it's offloaded": func(w *world) { check(w.t, os.Rename(w.path(diary), w.path("daily/.today.md.icloud"))) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c := w.start()
			w.watch(c, w.spoilDiary)
			confirmed, err := c.Repairs(1)
			check(t, err)
			meanwhile(w)
			before := w.vaultHash()
			made, err := c.Restore(1, confirmed)
			check(t, err)
			equal(t, "repairs made", len(made), 0)
			equal(t, "vault", w.vaultHash(), before)
		})
	}
}
