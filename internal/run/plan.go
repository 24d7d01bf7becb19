// Package runner plans a run and drives its trials through the adapter, the
// evaluator and the store. It gives no verdict.
package runner

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Plan is a manifest with the inputs that it pins.
type Plan struct {
	Manifest *schemas.Manifest
	Suite    *fixtures.Suite
	Fixtures []*fixtures.Fixture
	// Before maps a fixture's id to its before-state, and Treated to that of the arms with the rule, in an A/B run.
	Before, Treated map[string]tree.Tree
}

// NewPlan completes a manifest, which comes with its arms, settings and repeats, from the suite.
// Only lists the fixtures to run, if not all. Contract is the name under which the harness reads one.
func NewPlan(manifest schemas.Manifest, suite *fixtures.Suite, only []string, contract string) (*Plan, error) {
	selected, err := suite.Select(only)
	if err != nil {
		return nil, err
	}
	manifest.Version, manifest.ID, manifest.Created = schemas.Version, newID(), time.Now().UTC()
	manifest.SettingsHash = hashOf(manifest.Settings)
	manifest.Suite = schemas.Suite{Source: source(suite.Name), Size: len(suite.Fixtures)}
	manifest.Context = schemas.Context{Source: source(suite.ContextName), Files: fixtures.ContextFiles(suite.Context, contract)}
	if manifest.Context.Hash, err = suite.Context.Hash(); err != nil {
		return nil, err
	}
	plan := &Plan{Manifest: &manifest, Suite: suite, Fixtures: selected, Before: map[string]tree.Tree{}}
	for _, fixture := range selected {
		before, err := fixture.Before(suite.Context, contract)
		if err != nil {
			return nil, err
		}
		planned := pin(&fixture.Fixture, manifest.Repeats)
		if planned.TreeHash, err = before.Hash(); err != nil {
			return nil, err
		}
		plan.Before[fixture.ID], manifest.Fixtures = before, append(manifest.Fixtures, planned)
	}
	return plan, nil
}

func newID() string { return strings.ToLower(rand.Text()[:8]) }

// pin hashes all of a fixture but its tree.
func pin(fixture *schemas.Fixture, repeats int) schemas.PlannedFixture {
	return schemas.PlannedFixture{
		ID: fixture.ID, Title: fixture.Title, Critical: fixture.IsCritical(),
		Repeats: max(repeats, fixture.Repeats), Corrections: len(fixture.Corrections),
		PromptHash:   hashOf(append([]string{fixture.Prompt}, fixture.Corrections...)),
		ExpectedHash: hashOf(schemas.Fixture{Critical: new(fixture.IsCritical()), Repeats: fixture.Repeats, Expected: fixture.Expected}),
	}
}

func hashOf[T schemas.Settings | schemas.Fixture | []string](value T) string {
	hash := sha256.New()
	_ = json.MarshalWrite(hash, value, json.Deterministic(true)) // These types always encode.
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// source makes a folder's name independent of where the run is resumed from.
func source(name string) string {
	if _, err := os.Stat(name); err != nil {
		return name
	}
	absolute, _ := filepath.Abs(name)
	return absolute
}

// CheckOut refuses a run folder among the inputs, where it would change them and show the agent its own grades.
func (p *Plan) CheckOut(dir string) error {
	inputs := []string{p.Manifest.Context.Source}
	for _, fixture := range p.Fixtures {
		inputs = append(inputs, source(fixture.Source))
	}
	for _, input := range inputs {
		if tree.Holds(input, dir) {
			return fmt.Errorf("%s is inside %s, which is never written to; name a folder elsewhere with --out", dir, input)
		}
	}
	return nil
}

// Answers lists the folders from which an agent could learn what is expected: the fixtures, this run, and what lies beside it.
func (p *Plan) Answers(runDir string) []string {
	answers := append(store.Beside(runDir), runDir, filepath.Join(runDir, "..", store.IncidentsDir))
	for _, fixture := range p.Suite.Fixtures {
		answers = append(answers, fixture.Source)
	}
	// A clone of this project holds the embedded suite.
	return append(answers, filepath.Join("fixtures", "suite"))
}

// Survey lets the bench's trials reach the servers that they may, and notes those that are left out.
func (p *Plan) Survey(bench *adapter.Bench) (err error) {
	p.Manifest.LeftOut, err = bench.Survey(slices.Collect(maps.Values(p.Before)))
	return err
}

// Begin stores the plan in a new run, or checks that it continues the one that is there.
func (p *Plan) Begin(run *store.Run) error {
	manifest, err := p.Continuing(run)
	if err != nil {
		return err
	}
	for i, fixture := range p.Fixtures {
		if stored, err := run.Input(fixture.ID); err == nil && run.Manifest != nil {
			if hash, _ := stored.Before.Hash(); hash == p.Manifest.Fixtures[i].TreeHash {
				continue
			}
		}
		if err := run.SaveInput(&fixture.Fixture, p.Before[fixture.ID]); err != nil {
			return err
		}
		if treated := p.Treated[fixture.ID]; treated != nil {
			if err := run.SaveTreated(fixture.ID, treated); err != nil {
				return err
			}
		}
	}
	return run.SaveManifest(manifest)
}

// Continuing returns the manifest that the run would have under this plan. Repeats and requirements can only grow.
func (p *Plan) Continuing(run *store.Run) (*schemas.Manifest, error) {
	if run.Manifest == nil {
		return p.Manifest, nil
	}
	changed := slices.Concat(settingChanges(run.Manifest, p.Manifest), suiteChanges(run.Manifest, p.Manifest))
	if run.Manifest.Shard != p.Manifest.Shard {
		changed = append(changed, change("the shard", run.Manifest.Shard, p.Manifest.Shard))
	}
	if len(changed) > 0 {
		return nil, refusal(run.Dir+" was started with other inputs, so its trials cannot be mixed with new ones", changed, "put them back, or start afresh with another --out")
	}
	manifest := *run.Manifest
	manifest.Suite.Source, manifest.Context.Source = p.Manifest.Suite.Source, p.Manifest.Context.Source
	// A trial that the sandbox made fail can be tried again with more allowed.
	manifest.Settings.Readable, manifest.Settings.Connectable = p.Manifest.Settings.Readable, p.Manifest.Settings.Connectable
	manifest.LeftOut, manifest.Limits, manifest.Settings.Scripts = p.Manifest.LeftOut, p.Manifest.Limits, p.Manifest.Settings.Scripts
	manifest.Require = slices.Compact(slices.Sorted(slices.Values(slices.Concat(manifest.Require, p.Manifest.Require))))
	if p.Manifest.Repeats > manifest.Repeats {
		amend(&manifest, schemas.Extended, fmt.Sprintf("from %d to %d repeats", manifest.Repeats, p.Manifest.Repeats), "")
		manifest.Repeats, manifest.Fixtures = p.Manifest.Repeats, p.Manifest.Fixtures
	}
	manifest.AB = p.Manifest.AB // Only where its inputs lie, and what was skipped, can differ.
	SetMargins(&manifest, p.Manifest.Margins, "")
	return &manifest, nil
}

// SetMargins changes the margins of a run that has begun, and records that it did.
func SetMargins(manifest *schemas.Manifest, margins map[schemas.Metric]float64, note string) {
	for _, metric := range slices.Sorted(maps.Keys(margins)) {
		if was, now := manifest.Margins[metric], margins[metric]; was != now {
			amend(manifest, schemas.MarginChanged, fmt.Sprintf("%s from %g to %g", metric, was, now), note)
			if manifest.Margins == nil {
				manifest.Margins = map[schemas.Metric]float64{}
			}
			manifest.Margins[metric] = now
		}
	}
}

func amend(manifest *schemas.Manifest, kind schemas.AmendmentKind, detail, note string) {
	manifest.Amendments = append(manifest.Amendments, schemas.Amendment{Kind: kind, Time: time.Now().UTC(), Detail: detail, Note: note})
}

func refusal(problem string, changed []string, advice string) error {
	return errors.New(problem + ":\n  " + strings.Join(changed, "\n  ") + "\n" + advice)
}
