package store

import (
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Evidence is what a stored trial left.
type Evidence struct {
	Trace      *schemas.Trace
	Transcript schemas.Transcript
	After      tree.Tree
}

// Evidence reads a trial's trace, and rebuilds its resulting tree from the before-state.
func (r *Run) Evidence(trial *schemas.Trial, before tree.Tree) (Evidence, error) {
	evidence := Evidence{
		Trace:      &schemas.Trace{},
		Transcript: schemas.Transcript(r.path(trial.Folder, schemas.TranscriptFile)),
	}
	traceFile := r.path(trial.Folder, schemas.TraceFile)
	if err := schemas.ReadFile(traceFile, evidence.Trace); err != nil {
		return evidence, err
	}
	capture := evidence.Trace.Capture
	leavesVault := func(change schemas.Change) bool { return !filepath.IsLocal(change.Path) }
	if capture == nil || slices.ContainsFunc(capture.Changes, leavesVault) {
		return evidence, damaged(traceFile)
	}
	evidence.After = before.Apply(capture.Changes, r.path(trial.Folder, schemas.ChangesDir))
	return evidence, nil
}
