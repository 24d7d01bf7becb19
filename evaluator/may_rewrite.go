package evaluator

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// The key has no grade of its own. It is one of the excuses for damage.
func init() {
	register(check{key: schemas.MayRewriteKey, breaks: breakMayRewrite})
}

// breakMayRewrite shows that the key excuses something, and not everything.
func breakMayRewrite(r *Reference) {
	if r.FromPolicy {
		return
	}
	paths := r.Before.Paths()
	for _, pattern := range r.Want.MayRewrite {
		if !glob.IsException(pattern) && !slices.ContainsFunc(paths, glob.New(pattern).Match) {
			r.flag(fmt.Sprintf("%q matches no file in initial/, so it excuses nothing", pattern),
				"correct it, or drop it")
		}
	}
	name, found := r.noteToLose(r.isUnexcused())
	if !found {
		r.warn("it leaves no note in which lost text would be noticed", "narrow it, or add a note that must be kept")
		return
	}
	r.auditor.Apply(Break{
		Key:   schemas.DamageKey,
		What:  "the removal of " + name + ", which is outside may_rewrite",
		Spoil: func(m *Mutant) { delete(m.Files, name) },
	})
}
