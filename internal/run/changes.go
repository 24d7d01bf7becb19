package runner

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

func change(what, was, now string) string {
	return fmt.Sprintf("%s was %q and is now %q", what, was, now)
}

// settingChanges names what differs in the arms, the settings and the context.
func settingChanges(was, now *schemas.Manifest) []string {
	a, b := was.Settings, now.Settings
	var changed []string
	for _, setting := range append([][3]string{
		{"the incumbent", was.Model(schemas.Incumbent), now.Model(schemas.Incumbent)},
		{"the candidate", was.Model(schemas.Candidate), now.Model(schemas.Candidate)},
		{"--demo", strconv.FormatBool(was.Demo), strconv.FormatBool(now.Demo)},
		{"the harness", a.Harness, b.Harness},
		{"the harness's version", a.HarnessVersion, b.HarnessVersion},
		{"--effort", a.Effort, b.Effort},
		{"--tools", strings.Join(a.Tools, ","), strings.Join(b.Tools, ",")},
		{"--timeout", a.Timeout, b.Timeout},
		{"the sandbox", a.Sandbox, b.Sandbox},
		{"--allow-mcp", strings.Join(a.MCP, ","), strings.Join(b.MCP, ",")},
		{"--env", strings.Join(a.Variables, ","), strings.Join(b.Variables, ",")},
	}, abSettings(was, now)...) {
		if setting[1] != setting[2] {
			changed = append(changed, change(setting[0], setting[1], setting[2]))
		}
	}
	if a.Command != b.Command {
		changed = append(changed, "the text of --command changed")
	}
	for _, name := range slices.Sorted(maps.Keys(a.Scripts)) {
		if hash, pinned := b.Scripts[name]; pinned && hash != a.Scripts[name] {
			changed = append(changed, "what --command runs from "+name+" was edited")
		}
	}
	if was.Context.Hash != now.Context.Hash {
		changed = append(changed, "the context changed")
	}
	return changed
}

func abSettings(was, now *schemas.Manifest) (settings [][3]string) {
	if was.AB == nil || now.AB == nil {
		return nil
	}
	after := now.ABFlags()
	for i, flag := range was.ABFlags() {
		settings = append(settings, [3]string{"--" + flag[0], flag[1], after[i][1]})
	}
	return settings
}

// suiteChanges names the fixtures that were added, removed or edited.
func suiteChanges(was, now *schemas.Manifest) []string {
	var changed []string
	for _, fixture := range was.Fixtures {
		if other, found := now.Fixture(fixture.ID); !found {
			changed = append(changed, "the fixture "+fixture.ID+" is no longer in the run")
		} else {
			if was.Context.Hash != now.Context.Hash { // That changes every tree, and is named already.
				other.TreeHash = fixture.TreeHash
			}
			changed = append(changed, fixtureChanges(fixture, other)...)
		}
	}
	for _, fixture := range now.Fixtures {
		if _, found := was.Fixture(fixture.ID); !found {
			changed = append(changed, "the fixture "+fixture.ID+" is new")
		}
	}
	if len(changed) == 0 && was.Suite.Size != now.Suite.Size {
		changed = append(changed, fmt.Sprintf("the suite had %d fixtures and now has %d", was.Suite.Size, now.Suite.Size))
	}
	return changed
}

func fixtureChanges(was, now schemas.PlannedFixture) []string {
	var changed []string
	parts := [][3]string{{"prompt", was.PromptHash, now.PromptHash}, {"initial tree", was.TreeHash, now.TreeHash}, {"expectations", was.ExpectedHash, now.ExpectedHash}}
	if was.Test != nil && now.Test != nil {
		parts[2][0] = "criteria"
		parts = append(parts, [3]string{"rule", was.Test.RuleHash, now.Test.RuleHash})
	}
	for _, part := range parts {
		if part[1] != part[2] {
			changed = append(changed, fmt.Sprintf("the %s of %s changed", part[0], was.ID))
		}
	}
	return changed
}
