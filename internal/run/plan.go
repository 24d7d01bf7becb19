package run

import (
	"crypto/rand"
	"crypto/sha256"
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
	manifest.Version = schemas.Version
	manifest.ID = newID()
	manifest.Created = time.Now().UTC()
	manifest.SettingsHash = hashOf(manifest.Settings)
	manifest.Suite = schemas.Suite{Source: source(suite.Name), Size: len(suite.Fixtures)}
	manifest.Context.Source = source(suite.ContextName)
	manifest.Context.Files = fixtures.ContextFiles(suite.Context, contract)
	manifest.Context.Hash, err = suite.Context.Hash()
	if err != nil {
		return nil, err
	}
	plan := &Plan{Manifest: &manifest, Suite: suite, Fixtures: selected, Before: map[string]tree.Tree{}}
	for _, fixture := range selected {
		before, err := fixture.Before(suite.Context, contract)
		if err != nil {
			return nil, err
		}
		planned := pin(&fixture.Fixture, manifest.Repeats)
		planned.TreeHash, err = before.Hash()
		if err != nil {
			return nil, err
		}
		plan.Before[fixture.ID] = before
		manifest.Fixtures = append(manifest.Fixtures, planned)
	}
	return plan, nil
}

func newID() string { return strings.ToLower(rand.Text()[:8]) }

// pin hashes all of a fixture but its tree.
func pin(fixture *schemas.Fixture, repeats int) schemas.PlannedFixture {
	grading := schemas.Fixture{Critical: new(fixture.IsCritical()), Repeats: fixture.Repeats, Expected: fixture.Expected}
	return schemas.PlannedFixture{
		ID:           fixture.ID,
		Title:        fixture.Title,
		Critical:     fixture.IsCritical(),
		Repeats:      max(repeats, fixture.Repeats),
		Corrections:  len(fixture.Corrections),
		PromptHash:   hashOf(append([]string{fixture.Prompt}, fixture.Corrections...)),
		ExpectedHash: hashOf(grading),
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

// CheckOutputDir refuses a run folder among the inputs. It would change them, and show the agent its own grades.
func (p *Plan) CheckOutputDir(dir string) error {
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

// HiddenPaths lists the folders from which an agent could learn what is expected:
// the fixtures, this run, and what lies beside it.
func (p *Plan) HiddenPaths(runDir string) []string {
	hidden := append(store.Beside(runDir), runDir, filepath.Join(runDir, "..", store.IncidentsDir))
	for _, fixture := range p.Suite.Fixtures {
		hidden = append(hidden, fixture.Source)
	}
	// A clone of this project holds the embedded suite.
	return append(hidden, filepath.Join("fixtures", "suite"))
}

// Survey lets the workspace's trials reach the servers that they may, and notes those that are left out.
func (p *Plan) Survey(workspace *adapter.Workspace) (err error) {
	p.Manifest.LeftOut, err = workspace.Survey(slices.Collect(maps.Values(p.Before)))
	return err
}

// begin stores the plan in a new run, or checks that it continues the one that is there.
func (p *Plan) begin(run *store.Run) error {
	manifest, err := p.manifestFor(run)
	if err != nil {
		return err
	}
	for i, fixture := range p.Fixtures {
		if run.Manifest != nil && hasIntactInput(run, p.Manifest.Fixtures[i]) {
			continue
		}
		if err := run.SaveInput(&fixture.Fixture, p.Before[fixture.ID]); err != nil {
			return err
		}
		if treated, isAB := p.Treated[fixture.ID]; isAB {
			if err := run.SaveTreated(fixture.ID, treated); err != nil {
				return err
			}
		}
	}
	return run.SaveManifest(manifest)
}

func hasIntactInput(run *store.Run, planned schemas.PlannedFixture) bool {
	stored, err := run.Input(planned.ID)
	if err != nil {
		return false
	}
	hash, err := stored.Before.Hash()
	return err == nil && hash == planned.TreeHash
}

// manifestFor returns the manifest that the run would have under this plan. Repeats and requirements can only grow.
func (p *Plan) manifestFor(run *store.Run) (*schemas.Manifest, error) {
	planned := p.Manifest
	if run.Manifest == nil {
		return planned, nil
	}
	if changed := resumeChanges(run.Manifest, planned); len(changed) > 0 {
		problem := run.Dir + " was started with other inputs, so its trials cannot be mixed with new ones"
		return nil, refusal(problem, changed, "put them back, or start afresh with another --out")
	}
	manifest := *run.Manifest
	manifest.Suite.Source = planned.Suite.Source
	manifest.Context.Source = planned.Context.Source
	manifest.AB = planned.AB // Only where its inputs lie, and what was skipped, can differ.
	manifest.LeftOut = planned.LeftOut
	manifest.Limits = planned.Limits
	// A trial that the sandbox made fail can be tried again with more allowed.
	manifest.Settings.Readable = planned.Settings.Readable
	manifest.Settings.Connectable = planned.Settings.Connectable
	manifest.Settings.Scripts = planned.Settings.Scripts

	required := slices.Concat(manifest.Require, planned.Require)
	slices.Sort(required)
	manifest.Require = slices.Compact(required)
	if planned.Repeats > manifest.Repeats {
		detail := fmt.Sprintf("from %d to %d repeats", manifest.Repeats, planned.Repeats)
		amend(&manifest, schemas.Amendment{Kind: schemas.Extended, Detail: detail})
		manifest.Repeats = planned.Repeats
		manifest.Fixtures = planned.Fixtures
	}
	setMargins(&manifest, planned.Margins, "")
	return &manifest, nil
}
