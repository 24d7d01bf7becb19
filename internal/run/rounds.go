package run

import (
	"context"
	"slices"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/schemas"
)

// fillRounds runs round after round until none is due, and returns why it stopped early, if it did.
// A slot that ended in an error is left for a resume, so each pass tries new slots and the loop must end.
func (r *runner) fillRounds(ctx context.Context, progress *report.Progress) (*stop, error) {
	manifest := r.run.Manifest
	tried := map[schemas.Slot]bool{}
	for {
		stored, err := r.run.Trials()
		if err != nil {
			return nil, err
		}
		round := nextRound(manifest, stored, tried)
		if len(round.Due) == 0 {
			return nil, nil
		}
		if stopped := r.dueStop(); stopped != nil {
			return stopped, nil
		}
		for _, slot := range round.Due {
			tried[slot] = true
		}
		progress.BeginRound(round.Number, manifest.Rounds.Most, len(round.Due))
		stopped, err := r.fill(ctx, round.Due)
		if stopped != nil || err != nil {
			return stopped, err
		}
	}
}

// nextRound gives the pending slots that are yet to be tried. A shard takes them a round at a time.
func nextRound(manifest *schemas.Manifest, stored []*schemas.Trial, tried map[schemas.Slot]bool) gate.Round {
	due := slices.DeleteFunc(pending(manifest, stored), func(slot schemas.Slot) bool { return tried[slot] })
	if !isPart(manifest) || len(due) == 0 {
		return gate.Round{Number: gate.NextRound(manifest, stored).Number, Due: due}
	}
	number := roundOf(manifest, due[0])
	isLater := func(slot schemas.Slot) bool { return roundOf(manifest, slot) > number }
	return gate.Round{Number: number, Due: slices.DeleteFunc(due, isLater)}
}
