package ab

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// pastResult says that criteria with this hash, or this start of one, have had results.
type pastResult struct {
	hash   string
	series int
}

// pastSeries lists them for each fixture. A run that cannot be read has none.
func pastSeries(dirs []string, demo bool) map[string][]pastResult {
	history := map[string][]pastResult{}
	for _, dir := range dirs {
		run, err := store.AB.Open(dir)
		if err != nil || run.Manifest.Demo != demo {
			continue
		}
		for _, fixture := range run.Manifest.Fixtures {
			if run.HasScored(fixture.ID) {
				result := pastResult{hash: fixture.ExpectedHash, series: fixture.Test.Series}
				history[fixture.ID] = append(history[fixture.ID], result)
			}
		}
	}
	return history
}

// series numbers the criteria among those that earlier runs, or the fixture's own Observed section, have results for.
func (t *test) series(hash string, past []pastResult) int {
	if t.kind == schemas.ControlTest { // Its marker is new in every run.
		return 1
	}
	latest := 0
	for _, result := range slices.Concat(past, t.observedResults()) {
		if strings.HasPrefix(hash, result.hash) {
			return max(1, result.series)
		}
		latest = max(latest, result.series)
	}
	return latest + 1
}
