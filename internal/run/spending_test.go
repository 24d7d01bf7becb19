package run

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestAnAttemptWithoutACostIsPricedByTheOthers(t *testing.T) {
	usage := func(dollars *float64, tokens int) schemas.Usage {
		return schemas.Usage{CostUSD: dollars, Tokens: &schemas.Tokens{Input: tokens}}
	}
	noCost := schemas.Unmetered{Cost: true}
	nothing := schemas.Unmetered{Cost: true, Tokens: true}
	for name, c := range map[string]struct {
		attempt schemas.Trial
		want    float64
	}{
		"by its tokens":        {schemas.Trial{Status: schemas.Fail, Usage: usage(nil, 5000), Unmetered: noCost}, 10},
		"as the dearest trial": {schemas.Trial{Status: schemas.Error, Unmetered: nothing}, 2},

		"at least what it gave": {schemas.Trial{Status: schemas.Error, Usage: usage(new(3.0), 10), Unmetered: nothing}, 3},

		"a time-out of the first release":  {schemas.Trial{Status: schemas.Fail}, 2},
		"an error before a model answered": {schemas.Trial{Status: schemas.Error}, 0},
	} {
		var s spending
		s.add(&c.attempt)
		s.add(&schemas.Trial{Status: schemas.Pass, Usage: usage(new(2.0), 1000)})
		if got := s.cost.total() - 2; got != c.want {
			t.Errorf("%s: got $%g, want $%g", name, got, c.want)
		}
	}
}
