package canary

import (
	"os"
	"strings"
	"testing"
	"time"
)

// initRepository lays out the files by which git knows a repository, as if it had been made in that year.
func (w *world) initRepository(year int) {
	w.write(".git/HEAD", "ref: refs/heads/main\n")
	w.write(".git/description", "Unnamed\n")
	check(w.t, os.MkdirAll(w.path(".git/objects"), 0o700))
	check(w.t, os.MkdirAll(w.path(".git/refs/heads"), 0o700))
	made := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
	check(w.t, os.Chtimes(w.path(".git/description"), made, made))
}

func restoreAll(t *testing.T, c *Canary, restoring Restoring) []Repair {
	t.Helper()
	repairs, err := c.Repairs(restoring)
	check(t, err)
	_, err = c.Restore(restoring, repairs)
	check(t, err)
	return repairs
}

func TestDeletedRepositoryComesBackAsItWasBeforeTheTask(t *testing.T) {
	w := newWorld(t)
	w.initRepository(2020)
	w.write(".git/objects/loose", "first")
	c := w.start()
	committed := w.watch(c, func() {
		check(t, os.Remove(w.path(".git/objects/loose")))
		w.write(".git/objects/pack/all", "first, second")
		w.write(".git/index.lock", "")
	})
	equal(t, "findings of a commit", len(findingsOf(committed)), 0)

	task := w.watch(c, func() {
		check(t, os.RemoveAll(w.path(".git")))
		w.write("wiki/new.md", "New\n")
	})
	restoreAll(t, c, Restoring{Task: task.Number, Paths: []string{"wiki"}})
	equal(t, "held while the history is gone", AwaitsRuling(task), true)

	restoreAll(t, c, Restoring{Task: task.Number})
	equal(t, "held once it is back", AwaitsRuling(task), false)
	restoreAll(t, c, Restoring{Task: task.Number, Undo: true})
	equal(t, "the pack", readFile(t, w.path(".git/objects/pack/all")), "first, second")
	for _, name := range []string{".git/objects/loose", ".git/index.lock"} {
		_, err := os.Stat(w.path(name))
		equal(t, name+" is absent", os.IsNotExist(err), true)
	}
}

func TestReplacedRepositoryIsDamageAndIsNotOverwritten(t *testing.T) {
	w := newWorld(t)
	w.initRepository(2020)
	w.write(".git/objects/old", "old")
	c := w.start()
	task := w.watch(c, func() {
		check(t, os.RemoveAll(w.path(".git")))
		w.initRepository(2021)
	})
	w.watch(c, func() { w.write(".git/objects/new", "new") })

	repairs := restoreAll(t, c, Restoring{Task: task.Number})
	equal(t, "left alone", strings.Contains(repairs[0].Obstacle, "another stands in its place"), true)
	equal(t, "the new history", readFile(t, w.path(".git/objects/new")), "new")
	equal(t, "held", AwaitsRuling(task), true)

	check(t, os.RemoveAll(w.path(".git")))
	restoreAll(t, c, Restoring{Task: task.Number, Paths: []string{".git"}})
	equal(t, "the old history", readFile(t, w.path(".git/objects/old")), "old")
	equal(t, "held", AwaitsRuling(task), false)
}

func TestAPointerToARepositoryElsewhereIsKeptToo(t *testing.T) {
	const pointer = "gitdir: ../elsewhere\n"
	w := newWorld(t)
	w.write(".git", pointer)
	c := w.start()
	task := w.watch(c, func() {
		check(t, os.Remove(w.path(".git")))
		w.initRepository(2021)
	})
	equal(t, "held", AwaitsRuling(task), true)

	check(t, os.RemoveAll(w.path(".git")))
	restoreAll(t, c, Restoring{Task: task.Number})
	equal(t, "the pointer", readFile(t, w.path(".git")), pointer)
	equal(t, "held once it is back", AwaitsRuling(task), false)
}

func TestCommitsBetweenTasksComeBackToo(t *testing.T) {
	w := newWorld(t)
	w.initRepository(2020)
	c := w.start()
	w.write(".git/objects/later", "later")
	task := w.watch(c, func() { check(t, os.RemoveAll(w.path(".git"))) })
	restoreAll(t, c, Restoring{Task: task.Number})
	equal(t, "the later commit", readFile(t, w.path(".git/objects/later")), "later")
}
