package incident

import (
	"errors"
	"io/fs"
	"time"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// withdrawn stands in place of a fix where the violation turned out to be a person's own change.
const withdrawn = "withdrawn"

// SetLive opens the incident of a live task while violations stand against it, and withdraws it when none does.
// Its id is that of the regression fixture which a rerun must pass. Run is the gate that admitted the candidate.
func SetLive(stateDir string, run *schemas.Manifest, id string, when time.Time, violations []schemas.Finding) error {
	i := &Incident{dir: Folder(stateDir)}
	i.ID = id
	err := schemas.ReadFile(i.path(), &i.Incident)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(violations) == 0:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		i.Trace, i.Fixture = "../ledger.jsonl", schemas.PlannedFixture{ID: id, Repeats: run.Repeats}
		for _, violation := range violations {
			i.Failures = append(i.Failures, violation.Text)
		}
		return i.create(run, when, violations, "a live task; `migrate canary fixture` drafts its regression fixture")
	case err != nil:
		return err
	case len(violations) == 0 && i.Resolution == nil:
		i.Resolution = &schemas.Resolution{Time: time.Now().UTC(), Fix: withdrawn}
	case len(violations) > 0 && i.Resolution != nil && i.Resolution.Fix == withdrawn:
		i.Resolution = nil
	default:
		return nil
	}
	return store.WriteDocument(i.path(), &i.Incident)
}
