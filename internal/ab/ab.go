// Package ab tests whether a rule changes behaviour. Its arms share a model and differ in one rule.
// It plans such a run, applies the checks and compares the arms. Reading the fixtures is package ruletest's job,
// and locking, scheduling and resuming are package run's.
package ab

import (
	"context"

	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
)

// Run carries out an A/B run, or goes on with the one that is in the spec's folder.
func Run(ctx context.Context, spec *Spec, console run.Console) (*Outcome, error) {
	j := &job{spec: spec, console: console}
	outcome, err := run.Execute(ctx, spec.Dir, store.AB, j)
	if err != nil || !spec.Apply {
		return outcome, err
	}
	return outcome, j.inputs.recordObserved(outcome.report, console.Terminal())
}
