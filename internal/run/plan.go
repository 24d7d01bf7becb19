package run

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator/gate"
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
	manifest.Suite = schemas.Suite{Source: sourcePath(suite.Name), Size: len(suite.Fixtures) + suite.Missing}
	manifest.Policy = policySource(suite.PolicyName)
	manifest.Context, err = pinContext(suite, contract)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Manifest: &manifest, Suite: suite, Fixtures: selected, Before: map[string]tree.Tree{}}
	var laid []laidFixture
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
		laid = append(laid, laidFixture{Fixture: &fixture.Fixture, before: before})
		manifest.Fixtures = append(manifest.Fixtures, planned)
	}
	if manifest.AB == nil {
		pinRule(&manifest)
		manifest.Coverage = planCoverage(suite, laid)
	}
	return plan, nil
}

// pinRule fixes how a gate will be decided. With no repeats asked for it runs rounds, unless it has only part
// of the suite. That can never promote, so it gets the repeats that an incident's rerun needs.
func pinRule(manifest *schemas.Manifest) {
	manifest.ByPurpose = true
	if manifest.Repeats > 0 {
		return
	}
	if len(manifest.Fixtures) == manifest.Suite.Size {
		gate.PlanRounds(manifest)
		return
	}
	manifest.Repeats = schemas.DefaultRepeats
	for i, fixture := range manifest.Fixtures {
		manifest.Fixtures[i].Repeats = gate.RerunRepeats(fixture.Repeats, fixture.Critical)
	}
}

func pinContext(suite *fixtures.Suite, contract string) (schemas.Context, error) {
	if suite.StoredContext != nil {
		return *suite.StoredContext, nil
	}
	hash, err := suite.Context.Hash()
	files := fixtures.ContextFiles(suite.Context, contract)
	return schemas.Context{Source: sourcePath(suite.ContextName), Hash: hash, Files: files}, err
}

// policySource keeps the names that are no file's, even where a folder is called "context".
func policySource(name string) string {
	if name == fixtures.ContextPolicy || name == fixtures.EmbeddedName || name == fixtures.NoPolicy {
		return name
	}
	return sourcePath(name)
}

func newID() string { return strings.ToLower(rand.Text()[:8]) }

// sourcePath makes a folder's name absolute, so that the run can be resumed from anywhere.
// It keeps a name that is no folder's, such as that of the embedded suite.
func sourcePath(name string) string {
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
		inputs = append(inputs, sourcePath(fixture.Source))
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
	for _, fixture := range p.Suite.All() {
		hidden = append(hidden, fixture.Source)
	}
	// A clone of this project holds the embedded suite.
	return append(hidden, filepath.Join("fixtures", "suite"))
}

// Survey lets the workspace's trials reach the servers that they may. It notes those that are left out,
// and how else its agent is not the one at home.
func (p *Plan) Survey(workspace *adapter.Workspace) error { return p.surveyTrees(workspace, p.Before) }

// surveyTrees adds to what was noted of any other arm. Trees maps each fixture's id to this arm's before-state.
func (p *Plan) surveyTrees(workspace *adapter.Workspace, trees map[string]tree.Tree) error {
	if err := p.checkConfinement(workspace, trees); err != nil {
		return err
	}
	vaults := slices.Collect(maps.Values(trees))
	leftOut, err := workspace.Survey(vaults)
	if err != nil {
		return err
	}
	chosen := workspace.ChosenServers(p.Suite.Context)
	for _, fixture := range p.Fixtures {
		if err := workspace.CheckFixtureRoute(chosen, trees[fixture.ID]); err != nil {
			return fmt.Errorf("the fixture %s: %w", fixture.ID, err)
		}
	}
	workspace.NoteDestinations(&p.Manifest.Servers)
	leftOut = append(leftOut, p.Manifest.LeftOut...)
	slices.Sort(leftOut)
	p.Manifest.LeftOut = slices.Compact(leftOut)
	for _, fixture := range p.Fixtures {
		workspace.NoteDepartures(&p.Manifest.Departures, &fixture.Fixture, trees[fixture.ID])
	}
	return nil
}
