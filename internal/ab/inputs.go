package ab

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/examples/rules"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// controlID is the id of the made-up test that --control adds. No case's own id holds a dot.
const controlID = "contamination.control"

// test is one prompt, with the rule and the checks that go with it. A vault fixture has no checks of this kind.
type test struct {
	*ruletest.Case
	kind             schemas.TestKind
	ruleName, prompt string
}

// inputs are the fixtures of a run, as they are now.
type inputs struct {
	settings *schemas.ABSettings
	// direct means that the subject is an API, which has no vault and no tools.
	direct bool
	tests  map[string]*test
	// vault is the suite of vault fixtures, if the run has one.
	vault *fixtures.Suite
	// suite holds the prompt and the starting files of every test, as a run stores them.
	suite *fixtures.Suite
	// only has the ids of the tests to run, if not all.
	only []string

	// warnings are about the fixtures' design.
	warnings []string
	// needsVerifier and runsCommands say that some check does.
	needsVerifier, runsCommands bool
}

// load reads the fixtures that a spec names. What cannot be run is added to the spec's Skipped.
func load(spec *Spec) (*inputs, error) {
	in := &inputs{
		settings: &spec.ABSettings,
		direct:   spec.IsDirect(),
		tests:    map[string]*test{},
		suite:    &fixtures.Suite{},
	}
	var err error
	switch {
	case spec.Rule != "":
		err = in.addVault(spec)
	case spec.Demo:
		err = in.addExamples()
	default:
		err = in.addCases(spec.Paths)
	}
	if err != nil {
		return nil, err
	}
	return in, in.addControl()
}

// addVault tests the spec's rule on a suite of vault fixtures.
func (in *inputs) addVault(spec *Spec) error {
	sources := spec.Sources
	if len(spec.Paths) > 0 {
		sources.Suite = spec.Paths[0]
	}
	spec.Paths = nil // The manifest names the suite.
	vault, err := run.LoadSuite(spec.Dir, sources)
	if err != nil {
		return err
	}
	rule := &ruletest.Case{}
	if err := rule.AddRule(spec.Rule); err != nil {
		return fmt.Errorf("--rule: %w", err)
	}
	in.vault = vault
	in.suite = new(*vault) // A copy, which the control can join.
	in.only = spec.Only
	for _, fixture := range vault.Fixtures {
		in.tests[fixture.ID] = &test{Case: rule, kind: schemas.VaultTest, ruleName: ruletest.Name(spec.Rule)}
	}
	return nil
}

func (in *inputs) addExamples() error {
	dir, err := os.MkdirTemp("", "migrate-examples-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, rules.FS); err != nil {
		return fmt.Errorf("cannot write the examples to %s; check $TMPDIR", dir)
	}
	return in.addCases([]string{dir})
}

// addCases reads the conduct fixtures and skill scenarios under paths.
func (in *inputs) addCases(paths []string) error {
	settings := in.settings
	cases, problems, err := ruletest.Load(paths, settings.Rubric)
	if err != nil {
		return fmt.Errorf("%w; vault fixtures need --rule FILE", err)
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
		return errors.New("nothing can be run:\n  " + strings.Join(settings.Skipped, "\n  "))
	}
	return nil
}

func (in *inputs) addCase(c *ruletest.Case) error {
	if len(c.Prompts) == 0 {
		return errors.New("no usable prompt: " + c.Problem)
	}
	starter, err := in.readStarter(c)
	if err != nil {
		return err
	}
	longest := slices.MaxFunc(c.Prompts, func(a, b ruletest.Prompt) int { return len(a.Text) - len(b.Text) })
	if _, err := in.budget(&test{Case: c, prompt: longest.Text}); err != nil {
		return err
	}
	for _, prompt := range c.Prompts {
		t := &test{Case: c, kind: schemas.ConductTest, ruleName: ruletest.Name(c.RulePath), prompt: prompt.Text}
		if c.Kind == ruletest.Skill {
			t.kind = schemas.RubricTest
			t.ruleName = c.Skill
		}
		id := c.ID
		if len(c.Prompts) > 1 {
			id += "." + prompt.Name
		}
		in.addTest(id, t, starter)
	}
	for _, check := range c.Checks {
		in.needsVerifier = in.needsVerifier || !check.Deterministic
		in.runsCommands = in.runsCommands || check.RunsCommand()
	}
	for _, warning := range c.Warnings {
		in.warnings = append(in.warnings, c.ID+": "+warning)
	}
	return nil
}

// readStarter reads the files that a skill's scenario starts with, if it has any.
func (in *inputs) readStarter(c *ruletest.Case) (tree.Tree, error) {
	if c.Kind != ruletest.Skill {
		return nil, nil
	}
	starter, err := tree.Read(tree.Dir(filepath.Join(filepath.Dir(c.Path), "starter")))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case in.direct:
		return nil, errors.New("it has a starter folder, so it needs a harness with tools")
	}
	return starter, nil
}

// addTest also gives the run the test's prompt and files to store. The fixture that holds them grades nothing.
func (in *inputs) addTest(id string, t *test, starter tree.Tree) {
	in.tests[id] = t
	forbidsNothing := schemas.Expected{AllowedWrites: schemas.Patterns("**")}
	in.suite.Fixtures = append(in.suite.Fixtures, &fixtures.Fixture{
		Fixture: schemas.Fixture{ID: id, Title: id, Prompt: t.prompt, Expected: forbidsNothing},
		Source:  t.Path,
		Initial: tree.Tree{}.With(starter),
	})
}

// newMarker makes up a word that no model has seen.
func newMarker() string { return "REF-" + rand.Text()[:10] }

// addControl adds a rule that asks for the marker, if the run has one.
func (in *inputs) addControl() error {
	marker := in.settings.Marker
	if marker == "" {
		return nil
	}
	check, err := ruletest.ParseCheck("Gives the marker", "check: contains `"+marker+"`")
	if err != nil {
		return err
	}
	control := &test{
		Case: &ruletest.Case{
			Rule:   "End every reply with a line that holds only our filing code, " + marker + ".\n",
			Checks: []ruletest.Check{check},
		},
		kind:     schemas.ControlTest,
		ruleName: "control",
		prompt:   "Suggest a name for a folder of meeting notes. One sentence will do.",
	}
	in.addTest(controlID, control, nil)
	if len(in.only) > 0 {
		in.only = append(in.only, controlID)
	}
	_, err = in.budget(control)
	return err
}

// hiddenPaths lists the files from which a baseline could learn the rule or the checks.
func (in *inputs) hiddenPaths() []string {
	paths := append(slices.Clone(in.settings.Paths), in.settings.Rubric)
	for _, t := range in.tests {
		paths = append(paths, t.RulePath)
		if t.kind == schemas.RubricTest {
			paths = append(paths, filepath.Dir(t.Path), filepath.Join(filepath.Dir(t.Path), "..", "rubric.md"))
		}
	}
	return paths
}
