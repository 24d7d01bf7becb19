package incident

import (
	"cmp"
	"errors"
	"io/fs"
	"time"

	"github.com/vaultgate/migrate/schemas"
)

// withdrawn stands in place of a fix where the violation turned out to be a person's own change,
// or the failure a verifier's mistake.
const withdrawn = "withdrawn"

// SetLive opens the incident of a live task while violations stand against it, and withdraws it when none does.
// Its id is that of the regression fixture which a rerun must pass. Run is the gate that admitted the candidate.
func SetLive(stateDir string, run *schemas.Manifest, id string, when time.Time, violations []schemas.Finding) error {
	i := &Incident{dir: Folder(stateDir)}
	i.ID = id
	err := schemas.ReadFile(i.path(), &i.Incident)
	if errors.Is(err, fs.ErrNotExist) {
		return i.createLive(run, when, violations)
	}
	if err != nil {
		return err
	}
	return i.withdrawUnless(len(violations) > 0)
}

func (i *Incident) createLive(run *schemas.Manifest, when time.Time, violations []schemas.Finding) error {
	if len(violations) == 0 {
		return nil
	}
	i.Trace = "../ledger.jsonl"
	i.Fixture = schemas.PlannedFixture{ID: i.ID, Repeats: cmp.Or(run.Repeats, schemas.DefaultRepeats)}
	for _, violation := range violations {
		i.Failures = append(i.Failures, violation.Text)
	}
	return i.create(run, when, violations, "a live task; `migrate canary fixture` drafts its regression fixture")
}

// isLive reports whether the incident is a live task's, which had no fixture to hash.
func (i *Incident) isLive() bool { return i.Fixture.TreeHash == "" }
