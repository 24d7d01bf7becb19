package run

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// changes tells a user how the inputs of two runs differ, a line for each difference.
type changes []string

func (c *changes) add(format string, args ...any) { *c = append(*c, fmt.Sprintf(format, args...)) }

func (c *changes) compare(what, was, now string) {
	if was != now {
		c.add("%s was %q and is now %q", what, was, now)
	}
}

func (c *changes) compareLists(what string, was, now []string) {
	c.compare(what, strings.Join(was, ","), strings.Join(now, ","))
}

func (c *changes) compareCounts(what string, was, now int) {
	c.compare(what, strconv.Itoa(was), strconv.Itoa(now))
}

// compareArms names a version or a sandbox only for an arm that is otherwise the same.
func (c *changes) compareArms(was, now schemas.Arm) {
	arm := "the " + now.Name
	c.compare(arm, specOf(was).String(), specOf(now).String())
	c.compare("the run that "+arm+" is stored in", was.StoredIn, now.StoredIn)
	if was.Harness == now.Harness {
		c.compare("the version of "+arm+"'s harness", was.HarnessVersion, now.HarnessVersion)
		c.compare(arm+"'s sandbox", was.Sandbox, now.Sandbox)
	}
}

func refusal(problem string, changed []string, advice string) error {
	return errors.New(problem + ":\n  " + strings.Join(changed, "\n  ") + "\n" + advice)
}

// resumeChanges names what keeps new trials from joining a run.
func resumeChanges(was, now *schemas.Manifest) changes {
	changed := slices.Concat(settingChanges(was, now), suiteChanges(was, now))
	changed.compare("the shard", was.Shard, now.Shard)
	return changed
}

// shardChanges names what keeps two runs from being parts of one.
func shardChanges(was, now *schemas.Manifest) changes {
	changed := slices.Concat(settingChanges(was, now), suiteChanges(was, now))
	changed.compareCounts("--repeats", was.Repeats, now.Repeats)
	if !maps.Equal(was.Margins, now.Margins) || !slices.Equal(was.Require, now.Require) {
		changed.add("--margin or --require differs")
	}
	if len(changed) == 0 && !reflect.DeepEqual(was.Rounds, now.Rounds) { // Another release may have set it otherwise.
		changed.add("the rule of their rounds differs")
	}
	return changed
}

// settingChanges names what differs in the arms, the settings and the context.
func settingChanges(was, now *schemas.Manifest) changes {
	before, after := was.Settings, now.Settings
	var changed changes
	changed.compareArms(was.Arm(schemas.Incumbent), now.Arm(schemas.Incumbent))
	changed.compareArms(was.Arm(schemas.Candidate), now.Arm(schemas.Candidate))
	changed.compare("--verifier", was.Verifier, now.Verifier)
	changed.compare("--demo", strconv.FormatBool(was.Demo), strconv.FormatBool(now.Demo))
	changed.compare("the harness", before.Harness, after.Harness)
	changed.compare("the harness's version", before.HarnessVersion, after.HarnessVersion)
	changed = append(changed, was.Servers.Changes(now.Servers)...)
	changed.compare("--effort", before.Effort, after.Effort)
	changed.compareLists("--tools", before.Tools, after.Tools)
	changed.compare("--timeout", before.Timeout, after.Timeout)
	changed.compare("the sandbox", before.Sandbox, after.Sandbox)
	changed.compare("--sandbox harness", strconv.FormatBool(before.Unwatched), strconv.FormatBool(after.Unwatched))
	changed.compareLists("--allow-mcp", before.MCP, after.MCP)
	changed.compareLists("--env", before.Variables, after.Variables)
	if was.AB != nil && now.AB != nil {
		changed.compareLists("--model", was.ABModels(), now.ABModels())
		changed = append(changed, abChanges(was.AB, now.AB)...)
	}
	if before.Command != after.Command {
		changed.add("the text of --command changed")
	}
	for _, name := range slices.Sorted(maps.Keys(before.Scripts)) {
		if hash, pinned := after.Scripts[name]; pinned && hash != before.Scripts[name] {
			changed.add("what --command runs from %s was edited", name)
		}
	}
	if was.Context.Hash != now.Context.Hash {
		changed.add("the context changed")
	}
	return changed
}

func abChanges(was, now *schemas.ABSettings) changes {
	var changed changes
	changed.compareLists("--price", priceList(was.Prices), priceList(now.Prices))
	changed.compare("--base-url", was.BaseURL, now.BaseURL)
	changed.compare("--temperature", numberOrEmpty(was.Temperature), numberOrEmpty(now.Temperature))
	changed.compareCounts("--token-cap", was.TokenCap, now.TokenCap)
	changed.compareCounts("--reply-tokens", was.ReplyTokens, now.ReplyTokens)
	changed.compare("--target", fmt.Sprint(was.Target), fmt.Sprint(now.Target))
	changed.compare("--verifier", was.Verifier, now.Verifier)
	changed.compare("--verifier-api", was.VerifierAPI, now.VerifierAPI)
	changed.compare("--verifier-url", was.VerifierURL, now.VerifierURL)
	changed.compareCounts("--votes", was.Votes, now.Votes)
	return changed
}

func priceList(prices map[string]schemas.Price) []string {
	var list []string
	for _, model := range slices.Sorted(maps.Keys(prices)) {
		list = append(list, fmt.Sprintf("%s=%g/%g", model, prices[model].Input, prices[model].Output))
	}
	return list
}

func numberOrEmpty(number *float64) string {
	if number == nil {
		return ""
	}
	return fmt.Sprint(*number)
}

// suiteChanges names the fixtures that were added, removed or edited.
func suiteChanges(was, now *schemas.Manifest) changes {
	var changed changes
	for _, before := range was.Fixtures {
		after, found := now.Fixture(before.ID)
		if !found {
			changed.add("the fixture %s is no longer in the run", before.ID)
			continue
		}
		if was.Context.Hash != now.Context.Hash { // That changes every tree, and is named already.
			after.TreeHash = before.TreeHash
		}
		changed = append(changed, fixtureChanges(before, after)...)
	}
	for _, fixture := range now.Fixtures {
		if _, found := was.Fixture(fixture.ID); !found {
			changed.add("the fixture %s is new", fixture.ID)
		}
	}
	if len(changed) == 0 && was.Suite.Size != now.Suite.Size {
		changed.add("the suite had %d fixtures and now has %d", was.Suite.Size, now.Suite.Size)
	}
	return changed
}

func fixtureChanges(was, now schemas.PlannedFixture) changes {
	var changed changes
	compareHashes := func(part, before, after string) {
		if before != after {
			changed.add("the %s of %s changed", part, was.ID)
		}
	}
	compareHashes("prompt", was.PromptHash, now.PromptHash)
	compareHashes("initial tree", was.TreeHash, now.TreeHash)
	if was.Test != nil && now.Test != nil {
		compareHashes("criteria", was.ExpectedHash, now.ExpectedHash)
		compareHashes("rule", was.Test.RuleHash, now.Test.RuleHash)
	} else {
		compareHashes("expectations", was.ExpectedHash, now.ExpectedHash) // The policy's rules are among them.
	}
	return changed
}
