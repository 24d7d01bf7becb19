package canary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/drafting/rules"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// inspectVault warns where the live vault is not what the gate had in mind.
func inspectVault(run *store.Run, live tree.Tree) (warnings []string, err error) {
	tested, isFixtureVault, err := compareWithFixtures(run, live)
	if err != nil {
		return nil, err
	}
	if run.Manifest.Demo && !isFixtureVault {
		return nil, errors.New("a demo run tested scripts, not models, so it admits nothing to a real vault; " +
			"`migrate fixtures prepare cited-wiki-query DIR` makes a demo vault")
	}
	differing, err := differingContextFiles(run.Manifest.Context.Files, tested, live)
	if err != nil {
		return nil, err
	}
	if len(differing) > 0 {
		warnings = append(warnings,
			"The live contract, tools or guards differ from those that were tested: "+firstFew(differing)+".")
	}
	return warnings, nil
}

// compareWithFixtures reports whether the live vault is a copy of a fixture's.
// It also returns one fixture's tree, which holds the context that they were all tested with.
func compareWithFixtures(run *store.Run, live tree.Tree) (tested tree.Tree, isFixtureVault bool, err error) {
	for _, fixture := range run.Manifest.Fixtures {
		input, err := run.InputOf(fixture.ID, run.Manifest.Arm(schemas.Candidate))
		if err != nil {
			return nil, false, err
		}
		changes, err := tree.Diff(input.Before, live)
		if err != nil {
			return nil, false, err
		}
		tested = input.Before
		if !slices.ContainsFunc(changes, tree.Change.IsWrite) {
			isFixtureVault = true
		}
	}
	return tested, isFixtureVault, nil
}

// differingContextFiles lists the files of either context that are not in the live vault as they were tested.
func differingContextFiles(testedFiles []string, tested, live tree.Tree) ([]string, error) {
	liveContext, _, err := rules.ReadableContext(live, harnesses.Files())
	if err != nil {
		return nil, err
	}
	names := slices.Concat(testedFiles, liveContext.Paths())
	slices.Sort(names)

	var differing []string
	for _, name := range slices.Compact(names) {
		same, _ := tree.Same(tested[name], live[name])
		// Some files are taken in part, or under a new name.
		sameAsTaken, _ := tree.Same(tested[name], liveContext[name])
		isPolicy := name == fixtures.PolicyFile && tested[name].Kind == tree.Absent // Trials are not shown it.
		if same || sameAsTaken || isPolicy || live[name].Kind == tree.Link {
			continue
		}
		// A trial has the contract under each CLI's name for it. The live vault need not.
		copiesContract, _ := tree.Same(tested[name], tested[fixtures.Contract])
		if copiesContract && name != fixtures.Contract && live[name].Kind != tree.File {
			continue
		}
		differing = append(differing, name)
	}
	return differing, nil
}

// inspectPolicy warns of the parts of a policy that have no effect: questions, and patterns that match no file.
func inspectPolicy(policy *schemas.Policy, live tree.Tree) []string {
	var warnings, unmatched []string
	if asksQuestions(policy) {
		warnings = append(warnings, "The policy's questions are not asked of live tasks. Only a gate has a verifier.")
	}
	paths := live.Paths()
	for _, pattern := range guardingPatterns(policy) {
		if slices.ContainsFunc(paths, glob.New(pattern).Match) {
			continue
		}
		unmatched = append(unmatched, pattern)
		if meant, _ := glob.Meant(pattern, paths); meant != "" {
			warnings = append(warnings, fmt.Sprintf(
				"The policy's %s does not guard %s. If it was meant to, see `migrate canary policy --help`.", pattern, meant))
		}
	}
	if len(unmatched) > 0 {
		warnings = append(warnings,
			"When the policy was set, no file of the vault matched these patterns of it: "+firstFew(unmatched)+".")
	}
	return warnings
}

// guardingPatterns lists the patterns of every role once each, without the exceptions.
func guardingPatterns(policy *schemas.Policy) []string {
	var patterns []string
	for _, role := range policy.RoleNames() {
		want, _ := policy.For(role)
		for _, pattern := range slices.Concat(want.Guarded()...) {
			if !strings.HasPrefix(pattern, "!") && !slices.Contains(patterns, pattern) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns
}
