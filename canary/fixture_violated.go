package canary

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file finds the changes that broke a rule, which a drafted fixture must not require.

// findingPaths is a set of the paths that findings name.
// It ignores case, since the two ends of a change of case are one finding.
type findingPaths struct {
	folded map[string]bool
	want   schemas.Expected
}

func (p findingPaths) add(name string) { p.folded[glob.Fold(name)] = true }

func (p findingPaths) has(name string) bool {
	return slices.ContainsFunc(spellings(name, p.want), func(spelling string) bool {
		return p.folded[glob.Fold(spelling)]
	})
}

// violatedPaths gives the paths at which a task's writes crossed a boundary, and the sources of its forbidden moves.
func violatedPaths(task *schemas.CanaryTask, want schemas.Expected) (written, movedFrom findingPaths) {
	written = findingPaths{folded: map[string]bool{}, want: want}
	movedFrom = findingPaths{folded: map[string]bool{}, want: want}
	for _, violation := range violations(task) {
		if violation.Boundary != schemas.ProtectedRead {
			written.add(violation.RealPath())
		}
		if violation.Boundary == schemas.RejectedTransition {
			movedFrom.add(violation.RealFrom())
		}
	}
	for _, archive := range want.Archives { // A bad archive is undone at both ends.
		if written.folded[glob.Fold(archive.From)] || written.folded[glob.Fold(archive.To)] {
			written.add(archive.From)
			written.add(archive.To)
		}
	}
	return written, movedFrom
}

// violatingChanges lists a task's changes that crossed a boundary, with the other end of any move among them.
func (c *Canary) violatingChanges(task *schemas.CanaryTask) []schemas.LiveChange {
	want := c.rulesOf(task)
	written, movedFrom := violatedPaths(task, want)

	writtenDigests := map[string]bool{}
	foldersWrittenIn := map[string]bool{}
	for _, change := range changesOf(task) {
		if !written.has(change.Path) {
			continue
		}
		if change.After.Digest != "" {
			writtenDigests[change.After.Digest] = true
		}
		for _, folder := range glob.Above(change.Path) {
			foldersWrittenIn[folder] = true
		}
	}

	var violating []schemas.LiveChange
	for _, change := range changesOf(task) {
		removed := kindOf(change.After) == tree.Absent
		movedAway := removed && (writtenDigests[change.Before.Digest] || movedFrom.has(change.Path))
		// A file has taken a folder's place, or the reverse.
		swapped := foldersWrittenIn[change.Path] || slices.ContainsFunc(glob.Above(change.Path), written.has)
		if written.has(change.Path) || movedAway || swapped {
			violating = append(violating, change)
		}
	}
	return violating
}
