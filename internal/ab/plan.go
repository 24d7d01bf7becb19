package ab

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// A chain of links that is longer than this is taken for a loop.
const mostLinks = 8

// plan pins the inputs, before any result exists. Earlier are the runs in which other criteria may have had results.
func (in *inputs) plan(manifest schemas.Manifest, contract string, earlier []string) (*run.Plan, error) {
	plan, err := run.NewPlan(manifest, in.suite, in.only, contract)
	if err != nil {
		return nil, err
	}
	plan.Treated = map[string]tree.Tree{}
	history := pastSeries(earlier, manifest.Demo)
	for i := range plan.Manifest.Fixtures {
		planned := &plan.Manifest.Fixtures[i]
		t := in.tests[planned.ID]
		t.pin(planned, history[planned.ID])
		plan.Treated[planned.ID], err = withRule(plan.Before[planned.ID], contract, t.Rule)
		if err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// pin adds the rule and the criteria to what the run pins of a fixture.
func (t *test) pin(planned *schemas.PlannedFixture, past []pastResult) {
	if t.kind != schemas.VaultTest {
		planned.ExpectedHash = t.CriteriaHash()
	}
	planned.Test = &schemas.RuleTest{
		Kind:     t.kind,
		Rule:     t.ruleName,
		RuleHash: ruleHash(t.Rule),
		Series:   t.series(planned.ExpectedHash, past),
	}
	for _, check := range t.Checks {
		planned.Test.Checks = append(planned.Test.Checks, check.Name)
	}
}

func ruleHash(rule string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(rule))) }

// withRule adds the rule to the end of the contract that the harness reads, and changes nothing else.
func withRule(before tree.Tree, contract, rule string) (tree.Tree, error) {
	if err := refuseKnownRule(before, rule); err != nil {
		return nil, err
	}
	names := []string{cmp.Or(contract, fixtures.Contract)}
	if before[fixtures.Contract].Kind != tree.Absent { // The harness's own file may be a copy of it.
		names = append(names, fixtures.Contract)
	}
	treated := before.With(nil)
	for _, name := range names {
		file := followLinks(before, name)
		text, err := before[file].Bytes()
		if err != nil {
			return nil, err
		}
		treated[file] = tree.Text(contractLead(text) + rule)
	}
	return treated, nil
}

// contractLead is what stands before the rule in a treated contract.
func contractLead(contract []byte) string {
	if len(contract) == 0 {
		return ""
	}
	return string(contract) + "\n\n"
}

// refuseKnownRule looks in every file, since a harness loads more than its contract and an agent may read anything.
func refuseKnownRule(before tree.Tree, rule string) error {
	for _, name := range before.Paths() {
		if before[name].Kind != tree.File {
			continue
		}
		text, err := before[name].Bytes()
		if err != nil {
			return err
		}
		if len(prose.Find(prose.Decode(text), strings.TrimSpace(rule))) > 0 {
			return fmt.Errorf("%s holds the rule already, so there would be no baseline; take it out for the test", name)
		}
	}
	return nil
}

func followLinks(files tree.Tree, name string) string {
	for hops := 0; files[name].Kind == tree.Link && hops < mostLinks; hops++ {
		name = path.Join(path.Dir(name), files[name].Target)
	}
	return name
}
