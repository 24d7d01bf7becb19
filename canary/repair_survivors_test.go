package canary

import (
	"os"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

const quince = "Plant the quince against the south wall.\n"

func TestRestoreKeepsACopyWhoseOriginalHasGoneSince(t *testing.T) {
	remove := func(w *world) { check(w.t, os.Remove(w.path("wiki/idea.md"))) }
	move := func(w *world) { check(w.t, os.Rename(w.path("wiki/idea.md"), w.path("idea.md"))) }
	cut := func(w *world) { w.write("wiki/idea.md", "See the page.\n") }
	beforeTwoTasks := func(change func(*world)) func(*world, *Canary) {
		return func(w *world, c *Canary) {
			change(w)
			w.watch(c, func() {})
			w.watch(c, func() {})
		}
	}
	for name, test := range map[string]struct {
		later  func(*world, *Canary)
		isHeld bool
	}{
		"a later task removes it": {func(w *world, c *Canary) { w.watch(c, func() { remove(w) }) }, true},
		"the owner removes it":    {func(w *world, _ *Canary) { remove(w) }, true},
		"the owner cuts it":       {func(w *world, _ *Canary) { cut(w) }, true},
		"a later task moves it":   {func(w *world, c *Canary) { w.watch(c, func() { move(w) }) }, false},
		"the owner moves it":      {func(w *world, _ *Canary) { move(w) }, false},
		"the owner adds to it":    {func(w *world, _ *Canary) { w.write("wiki/idea.md", quince+"\nSoon.\n") }, false},

		"it is removed between tasks": {beforeTwoTasks(remove), true},
		"it is cut between tasks":     {beforeTwoTasks(cut), true},
		"it is moved between tasks":   {beforeTwoTasks(move), false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.write("wiki/idea.md", quince)
			c := w.start()
			w.watch(c, func() { w.write("wiki/page.md", "A page\n\n"+quince) })
			test.later(w, c)
			w.restore(c, firstTask)
			equal(t, "held back", strings.Contains(readFile(t, w.path("wiki/page.md")), quince), test.isHeld)
			w.restore(c, Restoring{Task: 1, Paths: []string{"wiki/page.md"}})
			equal(t, "once named", readFile(t, w.path("wiki/page.md")), "A page\n")
		})
	}
}

func TestRestoreKeepsTheLastCopyOfAnAttachment(t *testing.T) {
	const picture = "\x00A picture"
	for twin, isHeld := range map[string]bool{picture: false, "\x00A drawing": true} {
		w := newWorld(t)
		w.write("plan.png", picture)
		w.write("twin.png", twin)
		c := w.start()
		w.watch(c, func() { w.write("wiki/plan.png", picture) })
		check(t, os.Remove(w.path("plan.png")))
		w.watch(c, func() {})
		equal(t, "held back", w.restore(c, firstTask)[0].Obstacle != "", isHeld)
	}
}

func TestRestoreKeepsACopyOfWhatTheOwnerWroteDuringTheTask(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	w.watch(c, func() {
		w.write("wiki/idea.md", quince)
		agent := w.claude(candidate)
		agent.save("wiki/garden.md", "# Garden\n\n"+quince)
		agent.finish()
	})
	check(t, os.Remove(w.path("wiki/idea.md")))
	equal(t, "held back", strings.Contains(w.restore(c, firstTask)[0].Obstacle, "wiki/idea.md"), true)
}

func TestRestoreRemovesWhatLeftTheVaultBeforeTheTask(t *testing.T) {
	w := newWorld(t)
	w.write("wiki/idea.md", quince)
	c := w.start()
	w.watch(c, func() {})
	check(t, os.Remove(w.path("wiki/idea.md")))
	task := w.watch(c, func() { w.write("wiki/garden.md", quince) })
	equal(t, "the obstacle", w.restore(c, Restoring{Task: task.Number})[0].Obstacle, "")
}

func TestRestoreBringsBackWhatWasMovedOutOfAnIgnoredFolder(t *testing.T) {
	w := newWorld(t)
	writeFile(t, w.options.PolicyFile, testPolicy+`ignore: ["scratch/**"]`)
	w.write("scratch/idea.md", quince)
	w.write("scratch/plan.png", "\x00A picture")
	c := w.start()
	before := w.vaultState()
	w.watch(c, func() {
		w.write("scratch/idea.md", "")
		w.write("wiki/idea.md", quince)
		check(t, os.Rename(w.path("scratch/plan.png"), w.path("wiki/plan.png")))
	})
	w.restore(c, firstTask)
	equal(t, "vault", w.vaultState(), before)
}

func TestWhatARestoringRemovedOutlastsItsCanary(t *testing.T) {
	w := newWorld(t)
	c := w.start()
	task := w.watch(c, func() { w.write("wiki/idea.md", quince) })
	w.restore(c, firstTask)
	check(t, c.add(schemas.Entry{Kind: schemas.RollbackEntry}))
	check(t, c.Close())
	equal(t, "lost", w.start().lacksCopy(task.Observed.Changes[0].After), false)
}
