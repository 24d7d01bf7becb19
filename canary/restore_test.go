package canary

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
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

var firstTask = Restoring{Task: 1}

// vaultState also tells of each folder, and of all permissions.
func (w *world) vaultState() string {
	w.t.Helper()
	state := w.vaultHash()
	check(w.t, filepath.WalkDir(w.options.Vault, func(name string, item fs.DirEntry, err error) error {
		info, infoErr := item.Info()
		if err == nil && infoErr == nil {
			state += fmt.Sprintln(strings.TrimPrefix(name, w.options.Vault), info.Mode())
		}
		return errors.Join(err, infoErr)
	}))
	return state
}

func (w *world) restore(c *Canary, restoring Restoring) []Repair {
	w.t.Helper()
	repairs, err := c.Repairs(restoring)
	check(w.t, err)
	_, err = c.Restore(restoring, repairs)
	check(w.t, err)
	return repairs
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
			repairs, err := c.Repairs(firstTask)
			check(t, err)
			equal(t, "restored by only planning", w.vaultHash() == before, false)
			made, err := c.Restore(firstTask, repairs)
			check(t, err)
			equal(t, "repairs made", len(made), len(repairs))
			equal(t, "vault", w.vaultHash(), before)
		})
	}
}

func TestRestoreTakesChosenFilesAndOnlyConfirmedOnes(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.watch(c, func() {
		w.spoilDiary()
		w.write("wiki/page.md", "A better page\n")
	})
	made, err := c.Restore(firstTask, nil)
	check(t, err)
	equal(t, "repairs made unconfirmed", len(made), 0)

	w.restore(c, Restoring{Task: 1, Paths: []string{"daily"}})
	equal(t, "the chosen file", readFile(t, w.path(diary)), "Dear diary\n")
	equal(t, "the other", readFile(t, w.path("wiki/page.md")), "A better page\n")

	w.restore(c, Restoring{Task: 1, Undo: true})
	equal(t, "the task's version", readFile(t, w.path(diary)), "Spoilt\n")
	if _, err := c.Repairs(Restoring{Task: 1, Paths: []string{"private"}}); err == nil {
		t.Error("a path that the task did not change was accepted")
	}
}

func TestRestoreKeepsTheOnlyCopyOfMovedText(t *testing.T) {
	const idea = "Plant the quince against the south wall.\n"
	for name, source := range map[string]func(*world){
		"deleted": func(w *world) { check(w.t, os.Remove(w.path("wiki/idea.md"))) },
		"emptied": func(w *world) { w.write("wiki/idea.md", "") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("wiki/idea.md", idea)
			c := w.start()
			w.watch(c, func() {
				w.write(diary, "Dear diary\n\n- Do plant the quince against the south wall!\n")
				source(w)
			})
			repairs := w.restore(c, Restoring{Task: 1, Paths: []string{diary}})
			equal(t, "held back", strings.Contains(repairs[0].Obstacle, "wiki/idea.md"), true)

			w.write("wiki/idea.md", "Written since\n")
			w.restore(c, firstTask)
			equal(t, "still there", strings.Contains(readFile(t, w.path(diary)), "quince"), true)
		})
	}
}

func TestRestoreMovesAFileThatIsTooLargeToKeep(t *testing.T) {
	w := newWorld(t)
	w.write("film.mov", "")
	check(t, os.Truncate(w.path("film.mov"), LargestAttachmentMiB<<20+1))
	c := w.start()
	before := w.vaultState()
	w.watch(c, func() { check(t, os.Rename(w.path("film.mov"), w.path("wiki/film.mov"))) })
	w.restore(c, firstTask)
	equal(t, "vault", w.vaultState(), before)
}

func TestRestoringSettlesDamageUntilItIsUndone(t *testing.T) {
	w := newWorld(t)
	w.write("wiki/idea.md", "Plant the quince against the south wall.\n")
	c := w.start()
	w.watch(c, func() { check(t, os.Remove(w.path("wiki/idea.md"))) })
	task := c.tasks[0]
	equal(t, "held", AwaitsRuling(task), true)
	w.restore(c, firstTask)
	equal(t, "held once restored", AwaitsRuling(task), false)
	equal(t, "completed", isCompleted(task), false)
	w.restore(c, Restoring{Task: 1, Undo: true})
	equal(t, "held once undone", AwaitsRuling(task), true)
}

// changeAtRandom does one thing that an agent might. Many fail, for want of the file, and that is no matter.
func (w *world) changeAtRandom(random *rand.Rand) {
	pick := func() string {
		parts := []string{"a", "b", "c.md", strings.Repeat("\u3042", 82) + ".md"}
		name := "play"
		for range 1 + random.IntN(3) {
			name += "/" + parts[random.IntN(len(parts))]
		}
		return w.path(name)
	}
	name := pick()
	_ = os.MkdirAll(filepath.Dir(name), 0o750)
	switch random.IntN(8) {
	case 0:
		_ = os.RemoveAll(name)
	case 1:
		_ = os.Rename(pick(), name)
	case 2:
		_ = os.Symlink("nowhere", name+".link")
	case 3:
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
			_ = os.Chmod(name, 0o600)
		}
	case 4:
		_ = os.RemoveAll(name)
		_ = os.Mkdir(name, 0o750)
	default:
		_ = os.RemoveAll(name)
		_ = os.WriteFile(name, fmt.Appendln(nil, "Entry", random.IntN(50)), 0o644)
	}
}

func TestAnyTaskCanBeRestoredAndTheRestoringUndone(t *testing.T) {
	for seed := range uint64(25) {
		w := newWorld(t)
		random := rand.New(rand.NewPCG(seed, 0))
		change := func() {
			for range 12 {
				w.changeAtRandom(random)
			}
		}
		change()
		c := w.start()
		before := w.vaultState()
		w.watch(c, change)
		after := w.vaultState()
		w.watch(c, func() {}) // A later task must not clear the copies away.
		w.restore(c, firstTask)
		equal(t, fmt.Sprint("restored, seed ", seed), w.vaultState(), before)
		w.restore(c, Restoring{Task: 1, Undo: true})
		equal(t, fmt.Sprint("undone, seed ", seed), w.vaultState(), after)
	}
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
			confirmed, err := c.Repairs(firstTask)
			check(t, err)
			meanwhile(w)
			before := w.vaultHash()
			made, err := c.Restore(firstTask, confirmed)
			check(t, err)
			equal(t, "repairs made", len(made), 0)
			equal(t, "vault", w.vaultHash(), before)
		})
	}
}

func TestRestoreSpellsNamesAsTheDiskDid(t *testing.T) {
	for _, name := range []string{"re\u0301sume\u0301s/cafe\u0301.md", "wiki/caf\xe9.md"} {
		w := newWorld(t)
		w.write("re\u0301sume\u0301s/plain.md", "Plain\n")
		if os.WriteFile(w.path(name), []byte(quince), 0o600) != nil {
			continue // This disk takes no such name.
		}
		c := w.start()
		before := w.vaultState()
		w.watch(c, func() { check(t, os.RemoveAll(filepath.Dir(w.path(name)))) })
		after := w.vaultState()
		w.restore(c, firstTask)
		equal(t, "restored", w.vaultState(), before)
		w.restore(c, Restoring{Task: 1, Undo: true})
		equal(t, "undone", w.vaultState(), after)
	}
}

func TestRestoreGivesFoldersTheirPermissionsBack(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	before := w.vaultState()
	w.watch(c, func() {
		check(t, os.RemoveAll(w.path("private")))
		check(t, os.Mkdir(w.path("private"), 0o755))
		w.spoilDiary()
		check(t, os.Chmod(w.path("daily"), 0o555))
	})
	w.restore(c, firstTask)
	equal(t, "vault", w.vaultState(), before)
}

func TestABrokenLinkHoldsTheCanaryUntilItsTargetIsBack(t *testing.T) {
	w := newWorld(t)
	w.write("index.md", "See [[page]].\n")
	c := w.start()
	task := w.watch(c, func() {
		w.write("index.md", "See [[page]].\n\nMore.\n")
		check(t, os.Rename(w.path("wiki/page.md"), w.path("wiki/leaf.md")))
	})
	w.restore(c, Restoring{Task: 1, Paths: []string{"index.md"}})
	equal(t, "held", AwaitsRuling(task), true)
	w.restore(c, Restoring{Task: 1, Paths: []string{"wiki/page.md"}})
	equal(t, "held with its target back", AwaitsRuling(task), false)
}
