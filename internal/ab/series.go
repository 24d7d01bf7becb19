package ab

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/prose"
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
				history[fixture.ID] = append(history[fixture.ID], pastResult{fixture.ExpectedHash, fixture.Test.Series})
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
	for _, m := range regexp.MustCompile(`criteria ([0-9a-f]{12}), series (\d{1,9})`).FindAllStringSubmatch(t.file(), -1) {
		number, _ := strconv.Atoi(m[2])
		past = append(past, pastResult{m[1], number})
	}
	latest := 0
	for _, result := range past {
		if strings.HasPrefix(hash, result.hash) {
			return max(1, result.series)
		}
		latest = max(latest, result.series)
	}
	return latest + 1
}

func (t *test) file() string {
	data, _ := os.ReadFile(t.Path) // A test that has no file has recorded nothing.
	return prose.Decode(data)
}

// Apply adds the rows of each fully scored conduct fixture to its Observed section, once. It says what it did with each.
func (in *Inputs) Apply(r *Report, log *doc.Terminal) error {
	say := func(format string, args ...any) { log.Line(doc.Plain, fmt.Sprintf(format, args...)) }
	for _, rule := range r.Rules {
		for _, fixture := range rule.Fixtures {
			t := in.tests[fixture.ID]
			// These words are in no need of escaping, so they can be found again.
			stamp := fmt.Sprintf("run %s, model %d, repeats %d, criteria %.12s, series %d",
				r.RunID, 1+slices.Index(r.manifest.ABModels(), rule.Model), fixture.Baseline.Planned, fixture.CriteriaHash, fixture.Series)
			switch {
			case t.kind != schemas.ConductTest:
			case r.unsound[rule.Model] != "":
				say("Not added to %s: %s %s.", t.Path, rule.Model, r.unsound[rule.Model])
			case !whole(fixture.Comparison):
				say("Not added to %s: %s has unscored trials.", t.Path, rule.Model)
			case strings.Contains(t.file(), stamp):
				say("Already in %s: %s.", t.Path, rule.Model)
			default:
				about := fmt.Sprintf("%s, %s through %s", r.Created.Format("2006-01-02"), rule.Model, r.Settings.Harness)
				if fixture.ModelLabelled {
					about += ", model-labelled by " + r.AB.Verifier
				}
				if err := ruletest.AppendObserved(t.Path, doc.Escape(about)+" ("+stamp+"):\n\n"+checkTable(fixture).Markdown()); err != nil {
					return err
				}
				say("Added to %s: %s.", t.Path, rule.Model)
			}
		}
	}
	return nil
}
