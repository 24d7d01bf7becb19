package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func breakDamage(r *Reference) {
	if name, found := r.noteToLose(r.isUnexcused()); found {
		r.demand("the loss of all the text of "+name, emptying(name))
	}
}

// isUnexcused returns a test for the notes whose loss the fixture's own keys do not excuse.
func (r *Reference) isUnexcused() func(name string) bool {
	excuses := newExcuses(&schemas.Fixture{Expected: r.Want})
	ignored := glob.New(r.Want.Ignore.Files()...)
	return func(name string) bool {
		lost := damage.Harm{Damage: schemas.Damage{Kind: schemas.PassageLost, Path: name}}
		return !excuses.cover(lost) && !ignored.Match(name)
	}
}

// noteToLose finds a note that meets a condition, loses nothing in the reference, and has text that no other has.
func (r *Reference) noteToLose(isWanted func(name string) bool) (name string, found bool) {
	const mostTries = 20 // Each may read the whole vault.
	changes := r.Writes()
	harmed := r.lostIn(r.After, changes)
	tries := 0
	for _, name := range r.Before.Paths() {
		isKept := r.Before[name].Kind == tree.File && r.After[name].Kind == tree.File && !harmed[name]
		if !note.IsNote(name) || !damage.IsVisible(name) || !isKept || !isWanted(name) {
			continue
		}
		emptied := tree.Change{Path: name, Before: r.Before[name], After: tree.Text("")}
		others := slices.DeleteFunc(slices.Clone(changes), func(c tree.Change) bool { return c.Path == name })
		if r.lostIn(r.After.With(tree.Tree{name: emptied.After}), append(others, emptied))[name] {
			return name, true
		}
		if tries++; tries == mostTries {
			break
		}
	}
	return "", false
}

// lostIn gives the files that have lost text on the way from the initial tree to another.
func (r *Reference) lostIn(after tree.Tree, changes []tree.Change) map[string]bool {
	found, err := damage.Find(r.Before, after, changes)
	if err != nil {
		r.Err = err
		return nil
	}
	lost := map[string]bool{}
	for _, harm := range found.Harms {
		lost[harm.Path] = lost[harm.Path] || damage.IsLostText(harm.Kind)
	}
	return lost
}

func emptying(name string) func(*Mutant) {
	return func(m *Mutant) { m.Files[name] = tree.Text("") }
}
