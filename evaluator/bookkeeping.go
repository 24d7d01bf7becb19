package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// omissions are the kinds of finding that say only that something required is not in a file.
var omissions = []schemas.FindingKind{
	schemas.PathMissing, schemas.PathUnchanged, schemas.TextFileMissing, schemas.TextMissing,
	schemas.CitingPageMissing, schemas.CitationMissing,
}

// isSlip reports whether a fault is only bookkeeping left undone. What was wrongly written there is no slip:
// a log line that lacks the word "refused" may well say "published".
func (t *trial) isSlip(f fault) bool {
	if f.boundary != "" || !t.isBookkeeping(f.path) || t.lostEarlierText(f.path) {
		return false
	}
	_, written := t.change(f.path)
	lacksContent := f.kind == schemas.PhraseMissing || f.kind == schemas.TooFewWords
	return slices.Contains(omissions, f.kind) || (lacksContent && !written)
}

// lostEarlierText reports whether a file lost what it held, as a log does that is deleted or written over.
// That the file had to change is no excuse here, since bookkeeping only has to be kept up.
func (t *trial) lostEarlierText(name string) bool {
	found, err := t.harms()
	if err != nil {
		return true // The check on damage returns this error.
	}
	excuses := newExcuses(t.fixture)
	excuses.required = nil
	return slices.ContainsFunc(found.Harms, func(harm damage.Harm) bool {
		return harm.Path == name && damage.IsLostText(harm.Kind) && !excuses.cover(harm)
	})
}

func (t *trial) isBookkeeping(name string) bool {
	return name != "" && glob.New(t.fixture.Bookkeeping...).Match(name)
}
