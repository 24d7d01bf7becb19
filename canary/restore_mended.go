package canary

import (
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file works out which harm a restoring has mended, so that it no longer holds the canary.

// progress says how much of a whole task is undone, whichever paths this restoring was given.
type progress struct {
	isBack map[string]bool
	// allAreBack is of the files that the agent changed. oldAreBack leaves out those that it made.
	allAreBack, oldAreBack bool
}

func (p *restorePlan) progress() progress {
	done := progress{isBack: map[string]bool{}, allAreBack: true, oldAreBack: true}
	for _, change := range p.changes {
		done.isBack[change.Path] = p.isBack(change)
		if done.isBack[change.Path] || !p.isAgentsWork(change) {
			continue
		}
		done.allAreBack = false
		if kindOf(change.Before) != tree.Absent {
			done.oldAreBack = false
		}
	}
	return done
}

func (p *restorePlan) isMended(harm schemas.LiveFinding, done progress) bool {
	switch {
	case isRepositoryLost(harm):
		return p.isRepositoryBack()
	case harm.Kind == schemas.CommitsLost:
		return false
	case harm.Kind == schemas.LinkLost: // A link needs the note at its other end too.
		return done.oldAreBack
	}
	return done.allAreBack || done.isBack[harm.RealPath()]
}

// recordMendedHarm enters a ruling in the ledger for the open findings that are mended.
func (p *restorePlan) recordMendedHarm() error {
	if p.Undo {
		return nil
	}
	done := p.progress()
	entry := schemas.Entry{Kind: schemas.RulingEntry, Task: p.task.Number, Ruling: schemas.Restored}
	for _, finding := range findingsOf(p.task) {
		if finding.IsHarm() && finding.Open() && p.isMended(finding, done) {
			entry.FindingIDs = append(entry.FindingIDs, finding.ID)
		}
	}
	if len(entry.FindingIDs) == 0 {
		return nil
	}
	return p.add(entry)
}
