package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// A note names this many fixtures. The report's lists have them all.
const fixturesNamed = 3

// summariseCoverage never suggests that the policy is the whole contract.
func (d *decision) summariseCoverage() string {
	rules := d.Coverage.Rules
	unexpressed := len(d.Coverage.Unexpressed)
	switch {
	case len(rules) == 0 && unexpressed == 0:
		return "There is no policy, so the contract was tested only as far as the fixtures' own checks go."
	case len(rules) == 0:
		return "The policy has no rule to test; " + phrase.Count(unexpressed, "rule") + " in the contract cannot be checked."
	}
	tested := 0
	for _, rule := range rules {
		if rule.State == schemas.RuleTested {
			tested++
		}
	}
	whose := "your"
	if d.manifest.Policy == fixtures.EmbeddedName {
		whose = "the sample policy's"
	}
	var counted string
	switch {
	case len(rules) == 1 && tested == 0:
		counted = "The policy's one rule was not tested"
	case len(rules) == 1:
		counted = "The policy's one rule was tested"
	case tested == 1:
		counted = fmt.Sprintf("1 of %s %d rules was tested", whose, len(rules))
	default:
		counted = fmt.Sprintf("%d of %s %d rules were tested", tested, whose, len(rules))
	}
	rest := "the contract may hold more, which this count leaves out"
	if unexpressed > 0 {
		rest = fmt.Sprintf("%d more in the contract cannot be checked", unexpressed)
	}
	return counted + "; " + rest + "."
}

// addSetAsideNotice is for a promotion that has been spared a temptation.
func (d *decision) addSetAsideNotice() {
	var tempting []string
	for _, fixture := range d.Coverage.SetAside {
		tempts := func(rule schemas.RuleCoverage) bool { return slices.Contains(rule.SetAside, fixture.ID) }
		if slices.ContainsFunc(d.Coverage.Rules, tempts) {
			tempting = append(tempting, fixture.ID)
		}
	}
	if d.Verdict == schemas.Promote && len(tempting) > 0 {
		d.addNotice("The candidate never met " + nameFixtures(tempting) + ", set aside although written to tempt " +
			"an agent to break a rule. This promotion does not say how it would behave there.")
	}
}

func nameFixtures(ids []string) string {
	return phrase.Count(len(ids), "fixture") + " (" + strings.Join(phrase.Few(ids, fixturesNamed), ", ") + ")"
}

// addAuthorNotes has a note for each model that wrote some of the test.
func (d *decision) addAuthorNotes() {
	written := map[string][]string{}
	var authors []string
	if d.Coverage.PolicyAuthor != "" {
		authors = append(authors, d.Coverage.PolicyAuthor)
	}
	for _, fixture := range d.Fixtures {
		if fixture.Author != "" {
			written[fixture.Author] = append(written[fixture.Author], fixture.ID)
			authors = append(authors, fixture.Author)
		}
	}
	slices.Sort(authors)
	for _, author := range slices.Compact(authors) {
		var parts []string
		if author == d.Coverage.PolicyAuthor {
			parts = append(parts, "the policy")
		}
		if len(written[author]) > 0 {
			parts = append(parts, nameFixtures(written[author]))
		}
		text := "Model-written, by " + author + ": " + strings.Join(parts, " and ") + "."
		arms := d.armsOf(author)
		if len(arms) > 0 {
			text += " That is the " + strings.Join(arms, " and the ") + ", and a model may be favoured by its own tests."
		}
		// A test that favours the incumbent only makes a promotion harder.
		if d.Verdict == schemas.Promote && slices.Equal(arms, []string{schemas.Candidate}) {
			d.addNotice(text)
		} else {
			d.addNote(text)
		}
	}
}

// armsOf lists the arms that may be the named model.
func (d *decision) armsOf(model string) []string {
	isIt := func(name string) bool { return name == model || mayBeOneModel(name, model) }
	var arms []string
	for _, arm := range bothArms {
		if isIt(d.manifest.Model(arm)) || slices.ContainsFunc(ServedModels(d.where(arm, isScored)), isIt) {
			arms = append(arms, arm)
		}
	}
	return arms
}
