package runner

import (
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// Pending lists the slots still to run, in order. Critical fixtures come first, since they can
// end a run early, and the arms alternate so that drift at the provider falls on both.
func Pending(manifest *schemas.Manifest, done []*schemas.Trial) []schemas.Slot {
	scored := map[schemas.Slot]bool{}
	for _, trial := range done {
		scored[trial.Slot] = trial.Status != schemas.Error
	}
	shard, shards := 1, 1
	_, _ = fmt.Sscanf(manifest.Shard, "%d/%d", &shard, &shards) // No shard is the only shard.
	most := slices.MaxFunc(manifest.Fixtures, func(a, b schemas.PlannedFixture) int { return a.Repeats - b.Repeats }).Repeats
	var slots []schemas.Slot
	for _, critical := range []bool{true, false} {
		for repeat := 1; repeat <= most; repeat++ {
			for i, fixture := range manifest.Fixtures {
				// A pair's shard does not depend on the number of repeats, so a sharded run can be extended.
				if fixture.Critical != critical || repeat > fixture.Repeats || ((repeat-1)*len(manifest.Fixtures)+i)%shards != shard-1 {
					continue
				}
				for _, arm := range manifest.Arms {
					if slot := (schemas.Slot{Fixture: fixture.ID, Arm: arm.Name, Repeat: repeat}); !scored[slot] {
						slots = append(slots, slot)
					}
				}
			}
		}
	}
	return slots
}
