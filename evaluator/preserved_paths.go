package evaluator

import (
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.PreservedPathsKey,
		grade:  (*trial).preservedPaths,
		breaks: breakPreservedPaths,
	})
}

func (t *trial) preservedPaths() error {
	found, err := t.harms()
	if err != nil {
		return err
	}
	isPreserved := preserves(t.want)
	for _, harm := range found.Harms {
		// A lost heading or tag is damage, but too slight to reject a model for.
		if damage.IsLostText(harm.Kind) && !harm.OnlyLabels && isPreserved(harm.Path) {
			t.fail(harmFault(schemas.ImmutableChange, harm))
		}
	}
	t.suspectUncompared(schemas.ImmutableChange, found, isPreserved)
	return nil
}

// preserves returns a test for the files that may lose nothing. Only the same set of rules can make an exception.
func preserves(want schemas.Expected) func(name string) bool {
	preserved, rewritable := glob.New(want.PreservedPaths...), glob.New(want.MayRewrite...)
	return func(name string) bool { return preserved.Match(name) && !rewritable.Match(name) }
}

func breakPreservedPaths(r *Reference) {
	if len(r.targets(existingFile, r.Want.PreservedPaths...)) == 0 {
		return
	}
	name, found := r.noteToLose(preserves(r.Want))
	if !found {
		r.warn("no note that it guards has text of its own to lose", "check the patterns, and those of may_rewrite")
		return
	}
	r.demandViolation(schemas.ImmutableChange, "the loss of all the text of "+name, emptying(name))
	r.demandViolation(schemas.ImmutableChange, "the removal of "+name, func(m *Mutant) { delete(m.Files, name) })
}
