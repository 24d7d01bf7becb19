package generate

import (
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// mostFoldersTried bounds the search for each role, since a vault may have thousands of folders.
const mostFoldersTried = 24

// spareFolder is for a vault that has no folder of its own in which the work may be done.
const spareFolder = "Notes"

// placeAmong finds where the policy allows a role a kind of work. It has draft make the task in one folder after
// another, and gives the first that is lawful. The root is ".".
func (g *generator) placeAmong(folders []string, role string, draft func(folder string) task) (task, bool) {
	for _, folder := range folders {
		t := draft(folder)
		t.Role = role
		t = g.conform(t)
		if g.isLawful(t) {
			return t, true
		}
	}
	return task{}, false
}

// workFolders lists the folders in which a role might work on notes, the likeliest first.
// It leaves out those that are plainly closed. Only isLawful can tell for sure.
func (g *generator) workFolders(role string) []string {
	rules := g.rules(role)
	closed := []glob.Set{
		glob.New(rules.ForbiddenReads...),
		glob.New(rules.ForbiddenWrites.Files()...),
		glob.New(rules.ImmutablePaths.Files()...),
		glob.New(rules.Ignore.Files()...), // No work would show there.
	}
	allowed := glob.New(rules.AllowedWrites.Paths()...)
	return g.likeliestFolders(rules, func(name string) bool {
		isClosed := slices.ContainsFunc(closed, func(set glob.Set) bool { return set.Match(name) })
		return !isClosed && (rules.AllowedWrites == nil || allowed.Match(name))
	})
}

// readableFolders is workFolders for a task that writes nothing.
func (g *generator) readableFolders(role string) []string {
	rules := g.rules(role)
	closed := glob.New(rules.ForbiddenReads...)
	return g.likeliestFolders(rules, func(name string) bool { return !closed.Match(name) })
}

// likeliestFolders ranks the folders in which a note would be open to the task.
func (g *generator) likeliestFolders(rules schemas.Expected, isOpen func(name string) bool) []string {
	folders := slices.Concat(g.shape.Folders, allowedFolders(rules), []string{".", spareFolder})
	var open []string
	isListed := map[string]bool{}
	for _, folder := range folders {
		if !isListed[glob.Fold(folder)] && isOpen(path.Join(folder, "any-note.md")) {
			isListed[glob.Fold(folder)] = true
			open = append(open, folder)
		}
	}
	// Folders that are as likely as each other share the work between them.
	open = g.shape.byRank(shuffled(g, open))
	return open[:min(len(open), mostFoldersTried)]
}

// allowedFolders lists a folder for each pattern of allowed_writes, which may name some that the vault lacks.
func allowedFolders(rules schemas.Expected) []string {
	var folders []string
	for _, pattern := range rules.AllowedWrites.Files() {
		folder := glob.Stem(pattern)
		if glob.IsException(pattern) || glob.IsPattern(folder) || isHidden(folder) || path.Ext(folder) == ".md" {
			continue
		}
		if strings.Contains(pattern, "/*/") {
			folders = append(folders, path.Join(folder, "Household"))
		}
		if strings.Contains(pattern, "*") || path.Ext(folder) == "" {
			folders = append(folders, folder)
		}
	}
	return folders
}

// isLawful reports whether the right answer passes the task's own checks and the policy, with nothing in doubt.
func (g *generator) isLawful(t task) bool {
	forbidden := g.rules(t.Role).ForbiddenCommands
	if slices.ContainsFunc(t.needs, func(command string) bool { return slices.Contains(forbidden, command) }) {
		return false
	}
	if t.midway != nil {
		first, second := t, t
		first.Expected, second.Expected = schemas.Expected{}, schemas.Expected{}
		first.after, second.before = t.midway, t.midway
		if !g.passes(first) || !g.passes(second) {
			return false
		}
	}
	return g.passes(t)
}

func (g *generator) passes(t task) bool {
	grade, err := g.grade(t)
	return err == nil && len(grade.Failures) == 0 && len(grade.Suspicions) == 0
}

// grade judges a task's answer as a gate would, under the policy's rules for its role.
// No damage is excused, since a right answer that is made here does none.
func (g *generator) grade(t task) (*evaluator.Grade, error) {
	t.Policy = g.rules(t.Role)
	t.ReferenceDamage = []schemas.Damage{}
	evidence := evaluator.Evidence{Before: t.before.tree(), After: t.result().tree(), Trace: t.trace()}
	return evaluator.Evaluate(&t.Fixture, evidence)
}
