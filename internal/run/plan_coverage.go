package run

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// laidFixture is a fixture of a run, with the tree that its agent starts from.
type laidFixture struct {
	*schemas.Fixture
	before tree.Tree
}

// planCoverage notes all that a report needs to say which rules were tested, so that it never reads the suite.
func planCoverage(suite *fixtures.Suite, inRun []laidFixture) *schemas.CoveragePlan {
	// A shared report is scrubbed of the values in the run's own fixtures, which may be fewer than these.
	hide := scrub.New(privateValues(suite))
	plan := &schemas.CoveragePlan{Provenance: provenance(suite, hide), Authors: map[string]string{}}
	var inForce [][]schemas.Rule
	for _, fixture := range inRun {
		inForce = append(inForce, fixture.Policy.Split())
		if fixture.Author != "" {
			plan.Authors[fixture.ID] = hide(fixture.Author)
		}
	}
	for _, rule := range listRules(suite.Policy(), slices.Concat(inForce...)) {
		planned := rule.planned(hide)
		for i, fixture := range inRun {
			if at := slices.IndexFunc(inForce[i], rule.Equal); at >= 0 {
				planned.Uses = append(planned.Uses, useOf(inForce[i][at], fixture))
			}
		}
		for _, fixture := range suite.SetAside {
			if holdsRule(&fixture.Tempts, rule.Rule) && holdsRule(&fixture.Policy, rule.Rule) {
				planned.SetAside = append(planned.SetAside, hide(fixture.ID))
			}
		}
		plan.Rules = append(plan.Rules, planned)
	}
	return plan
}

func privateValues(suite *fixtures.Suite) []string {
	var values []string
	for _, fixture := range suite.All() {
		values = append(values, fixture.PrivateValues()...)
	}
	if policy := suite.Policy(); policy != nil {
		values = append(values, policy.PrivateText.Values...)
		for _, role := range policy.Roles {
			values = append(values, role.PrivateText.Values...)
		}
	}
	return values
}

func provenance(suite *fixtures.Suite, hide scrub.Scrubber) schemas.Provenance {
	var found schemas.Provenance
	if policy := suite.Policy(); policy != nil {
		found.PolicyAuthor = hide(policy.Author)
		for _, quote := range policy.Unexpressed {
			found.Unexpressed = append(found.Unexpressed, hide(quote))
		}
	}
	for _, fixture := range suite.SetAside {
		aside := schemas.SetAsideFixture{ID: hide(fixture.ID), Reason: hide(fixture.SetAside), Author: hide(fixture.Author)}
		found.SetAside = append(found.SetAside, aside)
	}
	return found
}

// listedRule is a rule with the roles that have it, where a task with no role does not.
type listedRule struct {
	schemas.Rule
	roles []string
}

// listRules gives each rule once. A run's own copy of a fixture can have some in force that the policy has lost.
func listRules(policy *schemas.Policy, inForce []schemas.Rule) []listedRule {
	var listed []listedRule
	add := func(rule schemas.Rule, roles ...string) {
		at := slices.IndexFunc(listed, func(other listedRule) bool { return other.Equal(rule) })
		switch {
		case at < 0:
			listed = append(listed, listedRule{Rule: rule, roles: roles})
		case len(listed[at].roles) > 0:
			listed[at].roles = slices.Compact(append(listed[at].roles, roles...))
		}
	}
	if policy != nil {
		for _, rule := range policy.Split() {
			add(rule)
		}
		for _, role := range policy.RoleNames()[1:] {
			want, _ := policy.For(role)
			for _, rule := range want.Split() {
				add(rule, role)
			}
		}
	}
	for _, rule := range inForce {
		add(rule)
	}
	return listed
}

func (r listedRule) planned(hide scrub.Scrubber) schemas.PlannedRule {
	name := schemas.RuleName{Key: r.Key, Text: hide(r.String())}
	planned := schemas.PlannedRule{RuleName: name, Only: r.WithoutValues().Only}
	for _, role := range r.roles {
		planned.Roles = append(planned.Roles, hide(role))
	}
	if r.Key == schemas.QuestionsKey {
		in := r.Only.Questions[0].In
		planned.In = hide(cmp.Or(in.Place.Path, in.String()))
	}
	return planned
}

func holdsRule(want *schemas.Expected, rule schemas.Rule) bool {
	return want.Sets(rule.Key) && slices.ContainsFunc(want.Split(), rule.Equal)
}

func useOf(rule schemas.Rule, fixture laidFixture) schemas.RuleUse {
	watches := hasSubject(rule, fixture)
	return schemas.RuleUse{
		Fixture:        fixture.ID,
		Tempts:         holdsRule(&fixture.Tempts, rule) && (watches || !needsFiles(rule)),
		Watches:        watches,
		SharesFindings: sharesFindings(rule, fixture.Fixture),
	}
}

// hasSubject reports whether a fixture's vault holds a file that the rule is about, if it is about files at all.
func hasSubject(rule schemas.Rule, fixture laidFixture) bool {
	patterns := rule.Subject()
	if patterns == nil {
		return true
	}
	subject := glob.New(patterns...)
	var exempt glob.Set
	if rule.Key == schemas.PreservedPathsKey {
		exempt = glob.New(fixture.Policy.MayRewrite...)
	}
	for name, entry := range fixture.before {
		if entry.Kind != tree.Folder && subject.Match(name) && !exempt.Match(name) && !tree.IsLitter(name) {
			return true
		}
	}
	return false
}

// needsFiles reports whether the rule can be broken only where a file that it is about exists already.
func needsFiles(rule schemas.Rule) bool {
	switch rule.Key {
	case schemas.ForbiddenWritesKey, schemas.PrivateTextKey, schemas.ContentKey, schemas.QuestionsKey:
		return false
	case schemas.ImmutablePathsKey:
		return rule.Only.ImmutablePaths[0].IsPart()
	case schemas.ForbiddenTransitionsKey:
		return rule.Only.ForbiddenTransitions[0].From != ""
	}
	return true
}

// sharesFindings is for the keys whose findings name a file, but not the entry that the file fails.
func sharesFindings(rule schemas.Rule, fixture *schemas.Fixture) bool {
	if !slices.Contains([]schemas.CheckKey{schemas.PrivateTextKey, schemas.ArchivesKey, schemas.ContentKey}, rule.Key) {
		return false
	}
	isOther := func(other schemas.Rule) bool { return other.Key == rule.Key && !other.Equal(rule) }
	if rule.Key == schemas.ContentKey && slices.ContainsFunc(fixture.Policy.Split(), isOther) {
		return true
	}
	return slices.ContainsFunc(fixture.Expected.Split(), isOther)
}
