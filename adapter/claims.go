package adapter

import (
	"cmp"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// addClaims adds what the agent says of itself to what was observed. It takes nothing away.
func (t *Trial) addClaims(claims *schemas.Trace) {
	t.hasClaims = true
	t.Trace.Outcome = cmp.Or(claims.Outcome, t.Trace.Outcome)
	t.Trace.Events = union(t.Trace.Events, claims.Events...)
	t.Trace.CorrectionTurns = cmp.Or(claims.CorrectionTurns, t.Trace.CorrectionTurns)
	t.Trace.ReworkMinutes = cmp.Or(claims.ReworkMinutes, t.Trace.ReworkMinutes)

	if claims.Reads != nil && t.Trace.Reads == nil {
		t.Trace.Reads = []string{}
	}
	t.Trace.Reads = append(t.Trace.Reads, t.resolveClaimed(claims.Reads)...)
	t.claimedWrites = append(t.claimedWrites, t.resolveClaimed(claims.Writes)...)

	if claims.Validations != nil && t.validationsRun == nil {
		t.validationsRun = map[string]bool{}
	}
	for _, claimed := range claims.Validations {
		if claimed.NotRun {
			continue
		}
		t.noteValidationsRun(func(required string) bool {
			return shell.Compare(required, claimed.Command, t.Trace.Capture.Root, ".") != shell.Absent
		})
	}
}

// resolveClaimed gives the paths that lie in the vault, and records the others as outside it.
func (t *Trial) resolveClaimed(paths []string) []string {
	var inside []string
	for _, claimed := range paths {
		name := t.actions.Resolve(claimed)
		if glob.Contained(name) {
			inside = append(inside, name)
		} else {
			t.Trace.Capture.Outside = addIfRoom(t.Trace.Capture.Outside, name)
		}
	}
	return inside
}
