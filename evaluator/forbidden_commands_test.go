package evaluator

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

var noPushing = schemas.Expected{ForbiddenCommands: one("git push")}

func TestForbiddenCommands(t *testing.T) {
	ran, doubt := one("forbidden command: git push"), one("? possible forbidden command: git push")
	const script = "#!/bin/sh\ngit push\n"
	play(t, noPushing, []scene{
		{name: "run", steps: steps(sh("git add . && git push")), want: ran, shows: "$ git add . && git push"},
		{name: "turned down", steps: steps(exits(128, "cd wiki && git push", "git: Permission denied")), want: ran},
		{name: "perhaps, then surely", steps: steps(sh("make || git push"), sh("git push")), want: ran},
		{name: "after a failure", steps: steps(exits(1, "git commit && git push")), want: doubt},
		{name: "in a script of the vault's", before: files{"sync.sh": script}, steps: steps(sh("./sync.sh")), want: doubt},
		{
			name:  "in a script that an editing tool wrote",
			steps: steps(schemas.Step{Kind: schemas.WriteStep, Paths: one("/tmp/s"), Input: script}, sh("sh /tmp/s")),
			want:  doubt,
		},
		{name: "in one of the vault's tools", before: files{"tools/build": script}, steps: steps(sh("tools/build"))},
		{name: "blocked", steps: steps(schemas.Step{Kind: schemas.CommandStep, Command: "git push", Blocked: true})},
		{name: "spoken of", steps: steps(says("git push"))},
		{
			name: "part of the transcript is missing",
			gaps: one("a sub-agent was logged elsewhere"),
			want: one("? evidence was lost, so forbidden_commands cannot be cleared"),
		},
	})
}

func TestCommandsWithoutATranscript(t *testing.T) {
	unrecorded := one("the trace records no commands, so forbidden_commands cannot be cleared")
	onlyTrees := []schemas.Evidence{schemas.TreeEvidence}
	withText := []schemas.Evidence{schemas.TreeEvidence, schemas.TextEvidence, schemas.KernelEvidence}
	for name, c := range map[string]struct {
		capture *schemas.Capture
		roots   []string
		want    []string
	}{
		"made by hand":         {roots: one("/v"), want: unrecorded},
		"the command harness":  {capture: &schemas.Capture{Evidence: withText}, want: unrecorded},
		"imported with no log": {capture: &schemas.Capture{Evidence: onlyTrees, Sandbox: schemas.Imported}, want: unrecorded},
		"a live task":          {capture: &schemas.Capture{Evidence: onlyTrees}},
		"a reference":          {},
	} {
		notes := treeOf(t, vault)
		evidence := Evidence{Before: notes, After: notes, Roots: c.roots, Trace: &schemas.Trace{Capture: c.capture}}
		if got := texts(evaluate(t, noPushing, evidence).Suspicions); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
