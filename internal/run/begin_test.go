package run

import (
	"testing"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func amendmentKinds(manifest *schemas.Manifest) []schemas.AmendmentKind {
	var kinds []schemas.AmendmentKind
	for _, amendment := range manifest.Amendments {
		kinds = append(kinds, amendment.Kind)
	}
	return kinds
}

func TestEachChangedInputIsNamedOnce(t *testing.T) {
	type manifest = schemas.Manifest
	newStored := func() *manifest {
		m := newManifest(1)
		m.Settings.Scripts = map[string]string{"/agent.sh": "a"}
		m.AB = &schemas.ABSettings{}
		return m
	}
	for _, c := range []struct {
		want string
		edit func(*manifest)
	}{
		{`--demo was "false" and is now "true"`, func(m *manifest) { m.Demo = true }},
		{`the harness was "" and is now "x"`, func(m *manifest) { m.Settings.Harness = "x" }},
		{`the harness's version was "" and is now "x"`, func(m *manifest) { m.Settings.HarnessVersion = "x" }},
		{`--effort was "" and is now "x"`, func(m *manifest) { m.Settings.Effort = "x" }},
		{`--tools was "" and is now "x,y"`, func(m *manifest) { m.Settings.Tools = []string{"x", "y"} }},
		{`--timeout was "" and is now "1s"`, func(m *manifest) { m.Settings.Timeout = "1s" }},
		{`the sandbox was "" and is now "off"`, func(m *manifest) { m.Settings.Sandbox = "off" }},
		{`--allow-mcp was "" and is now "x"`, func(m *manifest) { m.Settings.MCP = []string{"x"} }},
		{`--env was "" and is now "X"`, func(m *manifest) { m.Settings.Variables = []string{"X"} }},
		{`the shard was "" and is now "1/2"`, func(m *manifest) { m.Shard = "1/2" }},
		{`--temperature was "" and is now "0"`, func(m *manifest) { m.AB.Temperature = new(0.0) }},
		{`--votes was "0" and is now "3"`, func(m *manifest) { m.AB.Votes = 3 }},
		{"the text of --command changed", func(m *manifest) { m.Settings.Command = "x" }},
		{"what --command runs from /agent.sh was edited", func(m *manifest) { m.Settings.Scripts["/agent.sh"] = "b" }},
		{"the prompt of note changed", func(m *manifest) { m.Fixtures[0].PromptHash = "x" }},
		{"the initial tree of note changed", func(m *manifest) { m.Fixtures[0].TreeHash = "x" }},
		{"the expectations of note changed", func(m *manifest) { m.Fixtures[0].ExpectedHash = "x" }},
		{"the fixture note is no longer in the run", func(m *manifest) { m.Fixtures = nil }},
		{"the suite had 1 fixtures and now has 2", func(m *manifest) { m.Suite.Size = 2 }},
		{"the fixture x is new", func(m *manifest) {
			m.Fixtures = append(m.Fixtures, schemas.PlannedFixture{ID: "x"})
			m.Suite.Size = 2
		}},
		{"the context changed", func(m *manifest) {
			m.Context.Hash = "x"
			m.Fixtures[0].TreeHash = "x"
		}},
	} {
		now := newStored()
		c.edit(now)
		wantList(t, "changes", resumeChanges(newStored(), now), c.want)
	}
}

func TestAResumeWithAnotherModelIsRefused(t *testing.T) {
	planned := newManifest(1)
	planned.Arms = gateArms("older", "newer")
	_, err := (&Plan{Manifest: planned}).manifestFor(&store.Run{Manifest: newManifest(1)})
	wantError(t, err, `the incumbent was "old" and is now "older"`)
	wantError(t, err, `the candidate was "new" and is now "newer"`)
}

func TestAResumeCanAddRepeatsAndRequirementsButNotTakeThemAway(t *testing.T) {
	stored := newManifest(3)
	stored.Require = []schemas.Metric{schemas.ReworkMetric}
	run := &store.Run{Manifest: stored}

	fewer, err := (&Plan{Manifest: newManifest(2)}).manifestFor(run)
	check(t, err)
	wantEqual(t, "repeats", fewer.Fixtures[0].Repeats, 3)
	wantList(t, "required", fewer.Require, schemas.ReworkMetric)
	wantList(t, "amendments", amendmentKinds(fewer))

	planned := newManifest(4)
	planned.ID = "another"
	planned.Require = []schemas.Metric{schemas.ReworkMetric, schemas.CitationsMetric}
	planned.Margins = map[schemas.Metric]float64{schemas.CompletionMetric: 0.1}
	planned.Limits.MaxCost = 9
	planned.Settings.Readable = []string{"/tools"}
	more, err := (&Plan{Manifest: planned}).manifestFor(run)
	check(t, err)
	wantEqual(t, "id", more.ID, stored.ID)
	wantEqual(t, "repeats", more.Fixtures[0].Repeats, 4)
	wantEqual(t, "margin", more.Margins[schemas.CompletionMetric], 0.1)
	wantEqual(t, "limit", more.Limits.MaxCost, 9)
	wantList(t, "readable", more.Settings.Readable, "/tools")
	wantList(t, "required", more.Require, schemas.CitationsMetric, schemas.ReworkMetric)
	wantList(t, "amendments", amendmentKinds(more), schemas.Extended, schemas.MarginChanged)
}
