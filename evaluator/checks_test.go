package evaluator

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestEveryRowHasAGraderAndABreak(t *testing.T) {
	// These follow from how a trial ended or what its trace names, which no fixture can get wrong.
	unbreakable := []schemas.CheckKey{schemas.TimeLimitKey, schemas.EarlyEndKey, schemas.TracePathsKey}
	keys := schemas.CheckKeys()
	for _, key := range keys {
		i := slices.IndexFunc(checks, func(c *check) bool { return c.key == key })
		switch {
		case i < 0 || checks[i].grade == nil:
			t.Errorf("%s has no grader in checks", key)
		case checks[i].breaks == nil && !slices.Contains(unbreakable, key):
			t.Errorf("%s has no way for `fixtures check` to break it", key)
		}
	}
	if len(checks) != len(keys) {
		t.Errorf("checks has %d entries, and the table in schemas %d rows", len(checks), len(keys))
	}
}
