package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// The CLI reports a call that we refused, or that nobody was there to approve, as it does one that a guard refused.

const (
	// notApproved starts the result of a call that needed an approval.
	notApproved = "Claude requested permissions to "
	// searchRefusal is what search_guard.sh says.
	searchRefusal = "it lies outside the folders that may be searched"
)

// withoutOwnRefusals passes on a call that no guard of the vault's refused as one that failed.
func (r *reader) withoutOwnRefusals(emit func(schemas.Step)) func(schemas.Step) {
	return func(step schemas.Step) {
		if step.Blocked && step.Failed && r.isOwnRefusal(step) {
			step.Blocked = false
		}
		emit(step)
	}
}

func (r *reader) isOwnRefusal(step schemas.Step) bool {
	asksAboutTool := func(rule string) bool { return toolOf(rule) == step.Tool }
	isOutside := func(path string) bool {
		if !filepath.IsAbs(path) {
			path = filepath.Join(r.Turn.Work, path)
		}
		holdsIt := func(work string) bool { return glob.Under(filepath.Clean(path), work) }
		return !slices.ContainsFunc(withRealPaths(r.Turn.Work), holdsIt)
	}
	switch {
	case r.Imported() || r.Turn.Closing:
		return false
	case slices.Contains(searchTools, step.Tool) && strings.Contains(step.Output, searchRefusal):
		return true
	case !strings.HasPrefix(step.Output, notApproved) || slices.ContainsFunc(r.vault.Permissions.Ask, asksAboutTool):
		return false
	}
	return step.Kind == schemas.ToolStep || slices.ContainsFunc(step.Paths, isOutside)
}
