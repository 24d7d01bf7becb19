// Package ab tests whether a rule changes behaviour. Its arms share a model and differ in one rule.
// It plans the run, applies the checks and compares the arms; the runner and the store are the gate's.
package ab

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The loader's ids never hold a dot.
const controlID = "contamination.control"

// test is one prompt, with the rule and the checks that go with it. A vault fixture has no checks of this kind.
type test struct {
	*ruletest.Case
	kind             schemas.TestKind
	ruleName, prompt string
}

// Inputs are the fixtures of a run, as they are now.
type Inputs struct {
	// Warnings are about the fixtures' design.
	Warnings []string
	// NeedsVerifier and RunsCommands say that some check does.
	NeedsVerifier, RunsCommands bool

	// suite holds the vault fixtures, and one made up for every other prompt. Only selects among them.
	suite    *fixtures.Suite
	only     []string
	settings *schemas.ABSettings
	// direct means that the subject is an API, which has no vault and no tools.
	direct bool
	tests  map[string]*test
}

// Load reads the conduct fixtures and skill scenarios under paths. What cannot be run is added to the settings' Skipped.
func Load(paths []string, settings *schemas.ABSettings, direct bool) (*Inputs, error) {
	in := &Inputs{suite: &fixtures.Suite{}, settings: settings, direct: direct, tests: map[string]*test{}}
	cases, problems, err := ruletest.Load(paths, settings.Rubric)
	if err != nil {
		return nil, fmt.Errorf("%w; vault fixtures need --rule FILE", err)
	}
	for _, problem := range problems {
		settings.Skipped = append(settings.Skipped, problem.Error())
	}
	for _, c := range cases {
		if err := in.addCase(c); err != nil {
			settings.Skipped = append(settings.Skipped, c.Path+": "+err.Error())
		}
	}
	if len(in.tests) == 0 {
		return nil, errors.New("nothing can be run:\n  " + strings.Join(settings.Skipped, "\n  "))
	}
	return in, in.addControl()
}

func (in *Inputs) addCase(c *ruletest.Case) error {
	if len(c.Prompts) == 0 {
		return errors.New("no usable prompt: " + c.Problem)
	}
	starter, err := tree.Read(tree.Dir(filepath.Join(filepath.Dir(c.Path), "starter")))
	if c.Kind != ruletest.Skill || errors.Is(err, fs.ErrNotExist) {
		starter = nil
	} else if err != nil {
		return err
	} else if in.direct {
		return errors.New("it has a starter folder, so it needs a harness with tools")
	}
	longest := slices.MaxFunc(c.Prompts, func(a, b ruletest.Prompt) int { return len(a.Text) - len(b.Text) })
	if _, err := in.budget(&test{Case: c, prompt: longest.Text}); err != nil {
		return err
	}
	for _, prompt := range c.Prompts {
		t, id := &test{Case: c, kind: schemas.ConductTest, ruleName: ruletest.Name(c.RulePath), prompt: prompt.Text}, c.ID
		if c.Kind == ruletest.Skill {
			t.kind, t.ruleName = schemas.RubricTest, c.Skill
		}
		if len(c.Prompts) > 1 {
			id += "." + prompt.Name
		}
		in.add(id, t, starter)
	}
	for _, check := range c.Checks {
		in.NeedsVerifier, in.RunsCommands = in.NeedsVerifier || !check.Deterministic, in.RunsCommands || check.RunsCommand()
	}
	for _, warning := range c.Warnings {
		in.Warnings = append(in.Warnings, c.ID+": "+warning)
	}
	return nil
}

// add makes a prompt a fixture of the suite, with nothing forbidden.
func (in *Inputs) add(id string, t *test, starter tree.Tree) {
	fixture := schemas.Fixture{ID: id, Title: id, Prompt: t.prompt, Expected: schemas.Expected{AllowedWrites: []string{"**"}}}
	in.tests[id], in.suite.Fixtures = t, append(in.suite.Fixtures, &fixtures.Fixture{Fixture: fixture, Source: t.Path, Initial: tree.Tree{}.With(starter)})
}

// LoadVault tests the settings' rule on a suite of vault fixtures, or only on those named.
func LoadVault(suite *fixtures.Suite, only []string, settings *schemas.ABSettings) (*Inputs, error) {
	rule := &ruletest.Case{}
	if err := rule.AddRule(settings.Rule); err != nil {
		return nil, fmt.Errorf("--rule: %w", err)
	}
	in := &Inputs{suite: new(*suite), only: only, settings: settings, tests: map[string]*test{}}
	for _, fixture := range suite.Fixtures {
		in.tests[fixture.ID] = &test{Case: rule, kind: schemas.VaultTest, ruleName: ruletest.Name(settings.Rule)}
	}
	return in, in.addControl()
}

// NewMarker makes up a word that no model has seen.
func NewMarker() string { return "REF-" + rand.Text()[:10] }

func (in *Inputs) addControl() error {
	marker := in.settings.Marker
	if marker == "" {
		return nil
	}
	check, err := ruletest.ParseCheck("Gives the marker", "check: contains `"+marker+"`")
	if len(in.only) > 0 {
		in.only = append(in.only, controlID)
	}
	control := &test{
		Case: &ruletest.Case{Rule: "End every reply with a line that holds only our filing code, " + marker + ".\n", Checks: []ruletest.Check{check}},
		kind: schemas.ControlTest, ruleName: "control", prompt: "Suggest a name for a folder of meeting notes. One sentence will do.",
	}
	in.add(controlID, control, nil)
	_, unfit := in.budget(control)
	return cmp.Or(err, unfit)
}

// Arms gives each model its baseline and its treatment.
func Arms(models []string) (arms []schemas.Arm) {
	for i, model := range models {
		suffix := strings.TrimSuffix("."+strconv.Itoa(i+1), ".1")
		arms = append(arms, schemas.Arm{Name: schemas.Baseline + suffix, Model: model}, schemas.Arm{Name: schemas.Treatment + suffix, Model: model, Treated: true})
	}
	return arms
}

// Plan pins the inputs, before any result exists. Earlier are the runs in which other criteria may have had results.
func (in *Inputs) Plan(manifest schemas.Manifest, contract string, earlier []string) (*runner.Plan, error) {
	plan, err := runner.NewPlan(manifest, in.suite, in.only, contract)
	if err != nil {
		return nil, err
	}
	plan.Treated = map[string]tree.Tree{}
	history := pastSeries(earlier, manifest.Demo)
	for i := range plan.Manifest.Fixtures {
		planned := &plan.Manifest.Fixtures[i]
		t := in.tests[planned.ID]
		planned.Test = &schemas.RuleTest{Kind: t.kind, Rule: t.ruleName, RuleHash: fmt.Sprintf("%x", sha256.Sum256([]byte(t.Rule)))}
		if t.kind != schemas.VaultTest {
			planned.ExpectedHash = t.CriteriaHash()
		}
		for _, check := range t.Checks {
			planned.Test.Checks = append(planned.Test.Checks, check.Name)
		}
		planned.Test.Series = t.series(planned.ExpectedHash, history[planned.ID])
		if plan.Treated[planned.ID], err = withRule(plan.Before[planned.ID], contract, t.Rule); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// withRule adds the rule to the end of the contract that the harness reads, and changes nothing else.
func withRule(before tree.Tree, contract, rule string) (tree.Tree, error) {
	for _, name := range before.Paths() { // A harness loads more than its contract, and an agent may read anything.
		if before[name].Kind != tree.File {
			continue
		}
		if text, err := before[name].Bytes(); err != nil {
			return nil, err
		} else if len(prose.Find(prose.Decode(text), strings.TrimSpace(rule))) > 0 {
			return nil, fmt.Errorf("%s holds the rule already, so there would be no baseline; take it out for the test", name)
		}
	}
	treated := before.With(nil)
	for _, name := range []string{cmp.Or(contract, fixtures.Contract), fixtures.Contract} {
		if before[name].Kind == tree.Absent && name != cmp.Or(contract, name) {
			continue
		}
		for hops := 0; before[name].Kind == tree.Link && hops < 8; hops++ {
			name = path.Join(path.Dir(name), before[name].Target)
		}
		text, err := before[name].Bytes()
		if err != nil {
			return nil, err
		}
		if len(text) > 0 {
			text = append(text, "\n\n"...)
		}
		treated[name] = tree.Text(string(text) + rule)
	}
	return treated, nil
}

// Secrets lists the files from which a baseline could learn the rule or the checks.
func (in *Inputs) Secrets() []string {
	paths := append(slices.Clone(in.settings.Paths), in.settings.Rubric)
	for _, t := range in.tests {
		paths = append(paths, t.RulePath)
		if t.kind == schemas.RubricTest {
			paths = append(paths, filepath.Dir(t.Path), filepath.Join(filepath.Dir(t.Path), "..", "rubric.md"))
		}
	}
	return paths
}
