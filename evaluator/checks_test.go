package evaluator

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestEveryRowHasAGraderAndABreak(t *testing.T) {
	// These follow from how a trial ended or what it did outside the vault, which no fixture can get wrong.
	unbreakable := []schemas.CheckKey{
		schemas.TimeLimitKey, schemas.EarlyEndKey, schemas.TracePathsKey, schemas.OutsideVaultKey,
	}
	keys := schemas.CheckKeys()
	for _, key := range keys {
		switch {
		case checks[key].grade == nil && !key.Loosens():
			t.Errorf("%s has no grader; register one in evaluator/%[1]s.go", key)
		case checks[key].breaks == nil && !slices.Contains(unbreakable, key):
			t.Errorf("%s has no way for `fixtures check` to break it", key)
		}
	}
	if len(checks) > len(keys) {
		t.Errorf("%d checks are registered, and the table in schemas has %d rows", len(checks), len(keys))
	}
}
