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
	for name, test := range map[string]struct {
		later  func(*world, *Canary)
		isHeld bool
	}{
		"a later task removes it": {func(w *world, c *Canary) { w.watch(c, func() { remove(w) }) }, true},
		"the owner removes it":    {func(w *world, _ *Canary) { remove(w) }, true},
		"the owner cuts it":       {func(w *world, _ *Canary) { w.write("wiki/idea.md", "See the page.\n") }, true},
		"a later task moves it":   {func(w *world, c *Canary) { w.watch(c, func() { move(w) }) }, false},
		"the owner moves it":      {func(w *world, _ *Canary) { move(w) }, false},
		"the owner adds to it":    {func(w *world, _ *Canary) { w.write("wiki/idea.md", quince+"\nSoon.\n") }, false},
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
