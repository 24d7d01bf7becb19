package ab

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// recordObserved adds the rows of each fully scored conduct fixture to its Observed section, once.
// It says what it did with each.
func (in *inputs) recordObserved(r *report, log *doc.Terminal) error {
	for _, rule := range r.Rules {
		if rule.Kind != schemas.ConductTest {
			continue
		}
		for _, fixture := range rule.Fixtures {
			done, err := in.tests[fixture.ID].addObservedRows(r, rule.Model, fixture)
			if err != nil {
				return err
			}
			log.Line(doc.Plain, done)
		}
	}
	return nil
}

// addObservedRows gives a sentence that says whether it added them.
func (t *test) addObservedRows(r *report, model string, fixture schemas.ABFixture) (done string, err error) {
	// The stamp needs no escaping, so it can be found again in the file. A model goes by its number for that reason.
	modelNumber := 1 + slices.Index(r.manifest.ABModels(), model)
	stamp := fmt.Sprintf("run %s, model %d, repeats %d, criteria %.12s, series %d",
		r.RunID, modelNumber, fixture.Baseline.Planned, fixture.CriteriaHash, fixture.Series)
	notAdded := "Not added to " + t.Path + ": " + model
	switch {
	case r.flaws[model] == controlFailed:
		return notAdded + " failed the control.", nil
	case r.flaws[model] == servedAsSeveral:
		return notAdded + " was served as several models.", nil
	case r.flaws[model] == servedAsAnother:
		return notAdded + " was served by another model.", nil
	case !fullyScored(fixture.Comparison):
		return notAdded + " has unscored trials.", nil
	case strings.Contains(t.fileText(), stamp):
		return fmt.Sprintf("Already in %s: %s.", t.Path, model), nil
	}
	about := fmt.Sprintf("%s, %s through %s", r.Created.Format(time.DateOnly), model, r.Settings.Harness)
	if fixture.ModelLabelled {
		about += ", model-labelled by " + r.AB.Verifier
	}
	entry := doc.Escape(about) + " (" + stamp + "):\n\n" + checkTable(fixture).Markdown()
	return fmt.Sprintf("Added to %s: %s.", t.Path, model), ruletest.AppendObserved(t.Path, entry)
}

// observedResults reads the stamps that addObservedRows left in the fixture's file.
func (t *test) observedResults() []pastResult {
	stamp := regexp.MustCompile(`criteria ([0-9a-f]{12}), series (\d{1,9})`)
	var results []pastResult
	for _, match := range stamp.FindAllStringSubmatch(t.fileText(), -1) {
		series, _ := strconv.Atoi(match[2]) // Nine digits always fit.
		results = append(results, pastResult{hash: match[1], series: series})
	}
	return results
}

// fileText reads the fixture as it is now, since a run adds to it.
func (t *test) fileText() string {
	data, _ := os.ReadFile(t.Path) // A test that has no file has recorded nothing.
	return prose.Decode(data)
}
