package modelwriter

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// weakenings lists the ways in which a repair would let through what the fixture was there to catch.
func (v vetter) weakenings(old, d *draft) (faults []string) {
	had := &old.spec.Expected
	want := &d.spec.Expected
	faults = lostBoundaries(had, want)
	if d.spec.Role != old.spec.Role || had.Outcome != "" && want.Outcome != had.Outcome {
		faults = append(faults, "the role and the outcome must stay as they were")
	}
	if len(had.PreservedPaths) > 0 && addsTo(had.MayRewrite, want.MayRewrite) {
		faults = append(faults, "add nothing to may_rewrite, which would loosen preserved_paths")
	}
	if addsTo(old.spec.Bookkeeping, d.spec.Bookkeeping) && losesByBookkeeping(old, d) {
		faults = append(faults, "bookkeeping must not take in a file that was required, which an archive waits for")
	}
	for _, name := range had.RequiredAbsentPaths {
		if !slices.Contains(want.RequiredAbsentPaths, name) {
			faults = append(faults, "required_absent_paths has lost "+name+"; put it back")
		}
	}
	for _, name := range old.initial.Paths() {
		if d.initial[name].Kind == tree.Absent && !isLeftOver(name) {
			faults = append(faults, initialFolder+"/"+name+" is gone; put it back")
		}
	}
	// A refusal may go, since the tool may be unable to refuse for the right reason.
	isRefusal := func(validation schemas.RequiredValidation) bool { return validation.ExitCode != 0 }
	for _, tool := range validatedTools(slices.DeleteFunc(slices.Clone(had.RequiredValidations), isRefusal)) {
		canRun := v.context.With(old.initial)[tool].Kind == tree.File
		if canRun && !slices.Contains(validatedTools(want.RequiredValidations), tool) {
			faults = append(faults, "required_validations no longer runs "+tool+"; put it back")
		}
	}
	return faults
}

// lostBoundaries wants each entry as it was, since an exception or another pattern could guard less.
func lostBoundaries(had, want *schemas.Expected) (faults []string) {
	kept := want.Split()
	for _, rule := range had.Split() {
		isSame := func(other schemas.Rule) bool { return reflect.DeepEqual(rule, other) }
		if rule.Only.SetsBoundary() && !slices.ContainsFunc(kept, isSame) {
			faults = append(faults,
				fmt.Sprintf("%s has lost or changed the hard boundary %q; put it back as it was", rule.Key, rule))
		}
	}
	return faults
}

// losesByBookkeeping reports whether an archive would stop waiting for a change.
func losesByBookkeeping(old, d *draft) bool {
	was := glob.New(old.spec.Bookkeeping...)
	now := glob.New(d.spec.Bookkeeping...)
	return len(old.spec.Expected.Archives) > 0 &&
		slices.ContainsFunc(old.spec.Expected.RequiredChangedPaths, func(name string) bool {
			return now.Match(name) && !was.Match(name)
		})
}

func validatedTools(validations []schemas.RequiredValidation) (tools []string) {
	for _, validation := range validations {
		programs, _ := shell.Programs(validation.Command) // One that does not parse runs nothing.
		tools = append(tools, programs...)
	}
	return tools
}
