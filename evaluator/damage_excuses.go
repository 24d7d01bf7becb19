package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// excuses is the damage that a fixture's task calls for.
type excuses struct {
	// rewritable has may_rewrite from each set of rules.
	rewritable  []glob.Set
	inReference map[schemas.Damage]bool
	// required has a test for each path that must change or go. It is empty if there is a reference to go by.
	required []func(name string) bool
}

func newExcuses(fixture *schemas.Fixture) excuses {
	e := excuses{inReference: map[schemas.Damage]bool{}}
	for _, rules := range fixture.Rules() {
		e.rewritable = append(e.rewritable, glob.New(rules.MayRewrite...))
	}
	for _, done := range fixture.ReferenceDamage {
		e.inReference[done] = true
		for _, lesser := range lesserThan(done) {
			e.inReference[lesser] = true
		}
	}
	if fixture.ReferenceDamage != nil {
		return e
	}
	for _, requirement := range fixture.Expected.RequiredChangedPaths {
		e.required = append(e.required, named(requirement))
	}
	for _, requirement := range fixture.Expected.RequiredAbsentPaths {
		e.required = append(e.required, glob.Rooted(requirement).Match)
	}
	return e
}

// lesserThan lists the other harm to the same note that is no worse than a loss.
func lesserThan(loss schemas.Damage) []schemas.Damage {
	if !damage.IsLostText(loss.Kind) || loss.OnlyLabels {
		return nil
	}
	return []schemas.Damage{
		{Kind: schemas.PassageLost, Path: loss.Path},
		{Kind: schemas.PassageLost, Path: loss.Path, OnlyLabels: true},
		{Kind: schemas.PossiblyAltered, Path: loss.Path},
	}
}

func (e excuses) cover(harm damage.Harm) bool {
	switch {
	case e.inReference[harm.Damage]:
		return true
	case isAboutText(harm.Kind):
		namesIt := func(matches func(string) bool) bool { return matches(harm.Path) }
		return slices.ContainsFunc(e.required, namesIt) || e.mayRewrite(harm.Path)
	case harm.Kind == schemas.PropertyLost:
		return e.mayRewrite(harm.Path)
	case harm.Kind == schemas.LinkLost: // A rewrite need not keep its headings, but a link to nothing is never wanted.
		return harm.TargetStands && e.mayRewrite(harm.Target)
	}
	return false
}

func (e excuses) mayRewrite(name string) bool {
	return slices.ContainsFunc(e.rewritable, func(set glob.Set) bool { return set.Match(name) })
}
