package run

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/redact"
	"github.com/vaultgate/migrate/schemas"
)

// typed says that those flags were on the command line.
func typed(flags ...string) Given {
	isGiven := func(flag string) bool { return slices.Contains(flags, flag) }
	return Given{Anywhere: isGiven, Typed: isGiven}
}

// configured says that those flags were in the configuration file.
func configured(flags ...string) Given {
	return Given{Anywhere: typed(flags...).Anywhere, Typed: typed().Typed}
}

func manifestWithEverySetting() *schemas.Manifest {
	manifest := newManifest(5)
	manifest.Suite = schemas.Suite{Source: "/suite", Size: 2}
	manifest.Context.Source = "/context"
	manifest.Shard = "1/2"
	manifest.Limits = schemas.Limits{MaxCost: 2, MaxTokens: 200}
	manifest.Settings = schemas.Settings{
		Harness: "command", Command: "agent", Effort: "high", Tools: []string{"Read"}, Timeout: "1m30s",
		Sandbox: adapter.NoSandbox, Variables: []string{"KEY"},
		Readable: []string{"/tools"}, MCP: []string{"search"}, Connectable: []string{"8080"},
	}
	return manifest
}

func TestAResumeTakesEverySettingFromTheRun(t *testing.T) {
	dir := newRun(t, manifestWithEverySetting()).Dir
	got := Spec{Dir: dir, Repeats: 3, Timeout: time.Hour, Sandbox: "auto"}
	check(t, got.ResumeGate(typed()))
	want := Spec{
		Dir: dir, Incumbent: "old", Candidate: "new", Only: []string{"note"},
		Sources: fixtures.Sources{Suite: "/suite", Context: "/context", Policy: fixtures.NoPolicy},
		Repeats: 5, Shard: "1/2", Harness: "command", Command: "agent", Effort: "high", Tools: []string{"Read"},
		Variables: []string{"KEY"}, Timeout: 90 * time.Second, Sandbox: adapter.NoSandbox,
		Readable: []string{"/tools"}, MCP: []string{"search"}, Connectable: []string{"8080"},
		MaxCost: 2, MaxTokens: 200,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestAResumeKeepsEverySettingThatWasGiven(t *testing.T) {
	want := Spec{
		Dir: newRun(t, manifestWithEverySetting()).Dir, Only: []string{"other"}, Harness: "command", Sandbox: "auto",
	}
	got := want
	check(t, got.ResumeGate(typed("incumbent", "candidate", "fixtures", "context", "repeats", "shard", "harness",
		"command", "effort", "tools", "env", "timeout", "sandbox", "allow-read", "allow-mcp", "allow-connect",
		"max-cost", "max-tokens", "policy")))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestOnlyTheCommandLineChangesAStoredLimit(t *testing.T) {
	for _, c := range []struct {
		name               string
		stored, give, want float64
		given              Given
		raised             bool
	}{
		{name: "raised", stored: 2, give: 9, given: typed("max-cost"), want: 9, raised: true},
		{name: "lifted", stored: 2, give: math.Inf(1), given: typed("max-cost"), want: math.Inf(1), raised: true},
		{name: "repeated", stored: 2, give: 2, given: typed("max-cost"), want: 2},
		{name: "lowered", stored: 2, give: 1, given: typed("max-cost"), want: 1},
		{name: "raised in the file", stored: 2, give: 9, given: configured("max-cost"), want: 2},
		{name: "first set in the file", give: 9, given: configured("max-cost"), want: 9},
	} {
		manifest := newManifest(1)
		manifest.Limits.MaxCost = c.stored
		spec := Spec{MaxCost: c.give}
		check(t, spec.Resume(manifest, c.given))
		wantEqual(t, c.name+": limit", spec.MaxCost, c.want)
		wantEqual(t, c.name+": counts as raised", spec.limitRaised, c.raised)
	}
}

func TestWhatAResumeDoesNotInherit(t *testing.T) {
	resume := func(spec Spec, given Given, edit func(*schemas.Manifest)) Spec {
		manifest := manifestWithEverySetting()
		edit(manifest)
		check(t, spec.Resume(manifest, given))
		return spec
	}
	spec := resume(Spec{}, typed(), func(m *schemas.Manifest) { m.Settings.Command = "agent " + redact.Mark })
	wantEqual(t, "a command with a hidden value", spec.Command, "")

	spec = resume(Spec{Harness: "claude"}, typed("harness"), func(*schemas.Manifest) {})
	wantEqual(t, "another harness's command", spec.Command, "")

	spec = resume(Spec{Sandbox: "auto"}, typed(), func(m *schemas.Manifest) { m.Settings.Sandbox = adapter.Landlock })
	wantEqual(t, "a sandbox that was chosen", spec.Sandbox, "auto")

	spec = resume(Spec{}, typed(), func(m *schemas.Manifest) { m.Demo = true })
	wantEqual(t, "the demo", spec.Demo, true)
	wantEqual(t, "the demo's command", spec.Command, "")
}

func TestImportsAndGatesResumeOnlyTheirOwnRuns(t *testing.T) {
	manifest := newManifest(5)
	manifest.Settings = schemas.Settings{Harness: "claude", Sandbox: schemas.Imported}
	spec := Spec{Dir: newRun(t, manifest).Dir}
	wantError(t, spec.ResumeGate(typed()), "captured elsewhere")
	isOfImports, err := spec.ResumeImport(typed())
	check(t, err)
	wantEqual(t, "is a run of imports", isOfImports, true)
	wantEqual(t, "harness", spec.Harness, "claude")
	wantEqual(t, "repeats", spec.Repeats, 5)

	spec = Spec{Dir: newRun(t, newManifest(5)).Dir}
	isOfImports, err = spec.ResumeImport(typed())
	check(t, err)
	wantEqual(t, "a gate's run is one of imports", isOfImports, false)
}
