package probe

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

// runAll runs a few checks at a time, and gives their failures in order.
func runAll(ctx context.Context, checks []check) ([]Failure, error) {
	found := make([][]Failure, len(checks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostAtOnce)
	for i, check := range checks {
		group.Go(func() (err error) {
			found[i], err = check(ctx)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}
