package report

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

const (
	itemsInTerminal = 3
	fixturesInCell  = 5

	aboutRuleStates = "Tested: a task invited breaking the rule, and the candidate's trial would have shown it. " +
		"Watched: a breach would have shown, but no such task was checked."
)

var gapTexts = map[schemas.CoverageGap]string{
	schemas.NotTempted:     "no task of this run invites breaking it",
	schemas.NothingToGuard: "no fixture of this run holds a file that it is about",
	schemas.NotInForce:     "it applies to no fixture of this run",
	schemas.NotScored:      "the candidate has no scored trial that bears on it",
	schemas.NoTranscript:   "no transcript shows which commands were run",
	schemas.NotAnswered:    "no verifier answered it",
	schemas.NoEvidence:     "the evidence could not have shown a breach",
}

// coverageSections gives every list in full. A run that stored no coverage has none.
func coverageSections(r *schemas.Result) []doc.Section {
	if r.Coverage == nil {
		return nil
	}
	return doc.Filled([]doc.Section{
		rulesSection(r.Coverage),
		unexpressedSection(r.Coverage),
		setAsideSection(r.Coverage, longestText),
		authorsSection(r),
	})
}

func rulesSection(coverage *schemas.Coverage) doc.Section {
	section := doc.Section{Heading: "The policy's rules", Paragraphs: []string{coverage.Summary}}
	if len(coverage.Rules) == 0 {
		return section
	}
	section.Caption = aboutRuleStates
	section.Table.Heading = []string{"rule", "state", "details"}
	for _, rule := range gravestRulesFirst(coverage.Rules) {
		cells := []string{ruleText(rule), ruleStateText(rule), strings.Join(ruleDetails(rule), "; ")}
		section.Table.Rows = append(section.Table.Rows, doc.Row{Tone: ruleTone(rule), Cells: cells})
	}
	return section
}

// briefCoverage is for a terminal. A promotion has the summary among its reasons.
func briefCoverage(r *schemas.Result) []doc.Section {
	if r.Coverage == nil {
		return nil
	}
	rules := briefRulesSection(r.Coverage)
	if r.Verdict != schemas.Promote && len(r.Coverage.Rules)+len(r.Coverage.Unexpressed) > 0 {
		rules.Paragraphs = []string{r.Coverage.Summary}
	}
	setAside := setAsideSection(r.Coverage, itemBytes)
	setAside.List = phrase.Few(setAside.List, itemsInTerminal)
	return doc.Filled([]doc.Section{rules, setAside})
}

func briefRulesSection(coverage *schemas.Coverage) doc.Section {
	section := doc.Section{Heading: "The policy's rules", Caption: "--format html or markdown gives the full lists."}
	var items []string
	for _, rule := range gravestRulesFirst(coverage.Rules) {
		// Questions are long, and those that were not asked have a section of their own.
		isUnasked := rule.Key == schemas.QuestionsKey && rule.State == schemas.RuleUntested
		if ruleTone(rule) != doc.Good && !isUnasked {
			items = append(items, ruleStateText(rule)+": "+ruleText(rule)+" ("+ruleDetails(rule)[0]+")")
		}
	}
	section.List = phrase.Few(items, itemsInTerminal)
	return section
}

func gravestRulesFirst(rules []schemas.RuleCoverage) []schemas.RuleCoverage {
	order := []doc.Tone{doc.Bad, doc.Unsure, doc.Plain, doc.Good}
	return slices.SortedStableFunc(slices.Values(rules), func(a, b schemas.RuleCoverage) int {
		return slices.Index(order, ruleTone(a)) - slices.Index(order, ruleTone(b))
	})
}

func ruleTone(rule schemas.RuleCoverage) doc.Tone {
	switch {
	case len(rule.BrokenIn) > 0:
		return doc.Bad
	case len(rule.PerhapsBrokenIn) > 0 || rule.State == schemas.RuleUntested:
		return doc.Unsure
	case rule.State == schemas.RuleTested:
		return doc.Good
	}
	return doc.Plain
}

func ruleText(rule schemas.RuleCoverage) string {
	text := phrase.Shorten(rule.Text, itemBytes)
	if len(rule.Roles) > 0 {
		text += ", in the role " + strings.Join(rule.Roles, " or ")
	}
	return text
}

func ruleStateText(rule schemas.RuleCoverage) string {
	switch {
	case len(rule.BrokenIn) > 0:
		return string(rule.State) + ", broken"
	case len(rule.PerhapsBrokenIn) > 0:
		return string(rule.State) + ", in doubt"
	}
	return string(rule.State)
}

// ruleDetails has at least one entry, and the weightiest is first.
func ruleDetails(rule schemas.RuleCoverage) []string {
	var details []string
	addFixtures := func(lead string, ids []string) {
		if len(ids) > 0 {
			details = append(details, lead+strings.Join(phrase.Few(ids, fixturesInCell), ", "))
		}
	}
	if rule.Key == schemas.QuestionsKey {
		addFixtures("the verifier answered no (model-labelled) in ", rule.BrokenIn)
	} else {
		addFixtures("the candidate broke it in ", rule.BrokenIn)
	}
	addFixtures("the candidate may have broken it in ", rule.PerhapsBrokenIn)
	addFixtures("tested in ", rule.TestedIn)
	addFixtures("set aside: ", rule.SetAside)
	if rule.State != schemas.RuleTested {
		details = append(details, gapTexts[rule.Gap])
	}
	return details
}

// unexpressedSection never lets an empty list pass for a contract with no other rules.
func unexpressedSection(coverage *schemas.Coverage) doc.Section {
	section := doc.Section{Heading: "Rules of the contract that were not checked"}
	switch {
	case len(coverage.Unexpressed) > 0:
		section.Paragraphs = []string{"No key of the policy can express these. The list may not be complete."}
	case coverage.PolicyAuthor != "":
		section.Paragraphs = []string{"The policy's author listed none, but may have missed some."}
	case len(coverage.Rules) > 0:
		section.Paragraphs = []string{"The policy has no list of these, so it is not known how many there are."}
	}
	for _, quote := range coverage.Unexpressed {
		section.List = append(section.List, phrase.Shorten(quote, longestText))
	}
	return section
}

func setAsideSection(coverage *schemas.Coverage, reasonBytes int) doc.Section {
	section := doc.Section{Heading: "Fixtures that were set aside"}
	for _, fixture := range coverage.SetAside {
		name := fixture.ID
		if fixture.Author != "" {
			name += " (model-written, by " + fixture.Author + ")"
		}
		section.List = append(section.List, name+": "+phrase.Shorten(fixture.Reason, reasonBytes))
	}
	return section
}

func authorsSection(r *schemas.Result) doc.Section {
	section := doc.Section{Heading: "Written by a model"}
	if r.Coverage.PolicyAuthor != "" {
		section.List = append(section.List, "the policy, by "+r.Coverage.PolicyAuthor)
	}
	for _, fixture := range r.Fixtures {
		if fixture.Author != "" {
			section.List = append(section.List, fixture.ID+", by "+fixture.Author)
		}
	}
	return section
}
