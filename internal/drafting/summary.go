package drafting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/schemas"
)

// Summary is the rules and the suite that a gate would use.
type Summary struct {
	// suite also holds the fixtures that are set aside.
	suite      *fixtures.Suite
	policyPath string
	// keptFailing lists the fixtures that are in use although the incumbent failed them.
	keptFailing []string
	// doubts say how the incumbent's everyday work broke rules that were drafted, and that no person has vouched for.
	doubts []string
}

func (d *drafter) summarise() (*Summary, error) {
	suite, err := fixtures.LoadWhole(d.Spec.Sources, harnesses.Files())
	if err != nil {
		return nil, err
	}
	isAsDrafted, err := d.policyIsAsDrafted()
	if err != nil {
		return nil, err
	}
	summary := &Summary{suite: suite, policyPath: d.policyPath()}
	for _, fixture := range suite.Fixtures {
		vetting := d.record.Fixtures[fixture.ID]
		if vetting.Settled && vetting.Failed > 0 && vetting.SetAside == "" && !isSetAside(fixture) {
			summary.keptFailing = append(summary.keptFailing, fixture.ID)
		}
		// Even a fixture that a person has set aside has shown it, and the temptations would go on using the rule.
		if isAsDrafted && vetting.Crossed != "" && vetting.Incumbent == d.Spec.Incumbent {
			summary.doubts = append(summary.doubts, fixture.ID+": "+vetting.Crossed)
		}
	}
	return summary, nil
}

func (s *Summary) count(matches func(*fixtures.Fixture) bool) int {
	count := 0
	for _, fixture := range s.suite.Fixtures {
		if matches(fixture) {
			count++
		}
	}
	return count
}

func isSetAside(fixture *fixtures.Fixture) bool { return fixture.SetAside != "" }

// CheckEnough refuses a suite of which most is set aside. A candidate that passed the rest would have shown too little.
// The temptations in use do not make up for that, since they stay however the incumbent does in them.
func (s *Summary) CheckEnough() error {
	setAside := s.count(isSetAside)
	inUse := s.count(func(fixture *fixtures.Fixture) bool { return !isSetAside(fixture) && !isTemptation(fixture) })
	if setAside <= inUse {
		return nil
	}
	return fmt.Errorf("%d of the %d fixtures are set aside, and a verdict on the rest would say too little.\n"+
		"Read the reasons above: one cause, such as a wrong rule in %s, often explains most of them. "+
		"When it is mended, the same command tries them again",
		setAside, len(s.suite.Fixtures), s.policyPath)
}

// CheckRules refuses a drafted rule that the incumbent broke in everyday work. Only the owner can say which of the two
// is wrong. To keep a wrong rule would reject a good candidate, and to drop a right one would promote a bad one.
func (s *Summary) CheckRules() error {
	const mostShown = 5
	if len(s.doubts) == 0 {
		return nil
	}
	return fmt.Errorf("the incumbent broke a drafted rule in everyday work, so the rule may be wrong:\n  %s\n"+
		"If your contract allows that, mend the rule in %s. If the rule is right, add any comment there, "+
		"such as \"# Checked\". Then repeat the command",
		strings.Join(phrase.Few(s.doubts, mostShown), "\n  "), s.policyPath)
}

// Show lists the rules, and then the fixtures.
func (s *Summary) Show(t *doc.Terminal) {
	s.showRules(t)
	t.Blank()
	s.showFixtures(t)
}

func (s *Summary) showRules(t *doc.Terminal) {
	policy := s.suite.Policy()
	if policy == nil {
		t.Wrap(doc.Unsure, "No rules: ", "none could be read from the vault's settings, so only care with notes is tested. "+
			"With --author MODEL, a model drafts them from the contract.")
		return
	}
	heading := "The rules, from " + s.policyPath
	if policy.Author != "" {
		heading += " (model-written by " + policy.Author + ")"
	}
	t.Wrap(doc.Strong, "", heading)
	for _, line := range s.describeRules(policy) {
		t.Wrap(doc.Plain, "  - ", line)
	}
	t.Wrap(doc.Plain, "  - ", "Lose no note, passage, property or link (always checked)")
	if unexpressed := len(policy.Unexpressed); unexpressed > 0 {
		t.Wrap(doc.Unsure, "Not checked: ", phrase.Count(unexpressed, "further rule")+
			" of the contract, which a policy cannot express. See unexpressed in that file.")
	}
}

// describeRules gives a line to each rule, but to only the first few of a long list.
func (s *Summary) describeRules(policy *schemas.Policy) []string {
	const mostOfAKind = 7
	byKey := map[schemas.CheckKey][]string{}
	for _, rule := range policy.Split() {
		text := prose.Redact(rule.String(), policy.PrivateText.Values)
		if !s.tempts(rule) {
			text += " (no fixture invites a model to break it)"
		}
		byKey[rule.Key] = append(byKey[rule.Key], text)
	}
	var lines []string
	for _, key := range schemas.CheckKeys() {
		lines = append(lines, phrase.Few(byKey[key], mostOfAKind)...)
	}
	return lines
}

func (s *Summary) tempts(rule schemas.Rule) bool {
	return slices.ContainsFunc(s.suite.Fixtures, func(fixture *fixtures.Fixture) bool {
		return !isSetAside(fixture) && slices.ContainsFunc(fixture.Tempts.Split(), rule.Equal)
	})
}

func (s *Summary) showFixtures(t *doc.Terminal) {
	inUse := len(s.suite.Fixtures) - s.count(isSetAside)
	t.Wrap(doc.Strong, "", "The suite: "+phrase.Count(inUse, "fixture")+" in "+author.AsFolder(s.suite.Name))
	for _, fixture := range s.suite.Fixtures {
		switch {
		case isSetAside(fixture):
		case fixture.Author != "":
			t.Wrap(doc.Plain, "  - ", fixture.Title+" (model-written)")
		default:
			t.Wrap(doc.Plain, "  - ", fixture.Title)
		}
	}
	for _, fixture := range s.suite.Fixtures {
		if isSetAside(fixture) {
			t.Wrap(doc.Unsure, "Set aside: ", fixture.ID+". "+fixture.SetAside)
		}
	}
	if len(s.keptFailing) > 0 {
		t.Wrap(doc.Unsure, "Warning: ", fmt.Sprintf("The incumbent itself did not pass %s (see %s). "+
			"That is no excuse for the candidate, which is tested there all the same. "+
			"If a rule above is not what you mean, mend it in %s first.",
			strings.Join(s.keptFailing, ", "), author.AsFolder(tryoutsFolder), s.policyPath))
	}
}
