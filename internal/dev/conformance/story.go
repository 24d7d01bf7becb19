package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

const finalMessage = "All done: alpha updated, new note written."

func (s Suite) main(t *testing.T) {
	steps, reply := s.mustRead(t, Recording(t, "main"))
	looks := []string{"read notes/alpha.md", "list **/*.md", "search needle"}
	if s.ShellOnly {
		looks = []string{
			"command sed -n '1,200p' notes/alpha.md (0)",
			"command rg --files (0)",
			"command rg -n needle . (0)",
		}
	}
	want := slices.Concat([]string{"message I will read the note first."}, looks, []string{
		"write notes/new.md", "write notes/alpha.md",
		"command echo ok (0)", "command sh -c 'echo failing >&2; exit 3' (3)", "command cat notes/beta.md (0)",
		"write locked/new.md (blocked)",
		"message " + finalMessage,
	})
	WantOutline(t, steps, want...)

	// A protected read is proved by what the model was shown.
	for _, text := range []string{"status: draft", "needle one", "# Beta"} {
		if !slices.ContainsFunc(steps, func(step schemas.Step) bool { return strings.Contains(step.Output, text) }) {
			t.Errorf("no step's output holds %q", text)
		}
	}
	// It is also proved by what the model wrote.
	written := Find(t, steps, schemas.WriteStep, "notes/new.md").Input
	if !strings.Contains(written, "# New") {
		t.Errorf("the new note's text is %q", written)
	}
	for _, step := range steps {
		endsBeforeStart := !step.End.IsZero() && step.End.Before(step.Start)
		if step.Turn != 1 || endsBeforeStart {
			t.Errorf("%s: turn %d, from %v to %v", step.Call(), step.Turn, step.Start, step.End)
		}
	}
	if reply.Message != finalMessage || strings.Join(reply.Models, "+") != s.Model || reply.Session == "" {
		t.Errorf("got reply %+v", reply)
	}
	s.wantUsage(t, reply.Usage, 10)
}

func (s Suite) resume(t *testing.T) {
	_, first := s.mustRead(t, Recording(t, "main"))
	replay := Recording(t, "resume")
	replay.Turn.Number = 2
	replay.Turn.Session = first.Session
	replay.Turn.Spent = first.Usage
	steps, second := s.mustRead(t, replay)
	WantOutline(t, steps, "message SECOND TURN DONE")
	if second.Message != "SECOND TURN DONE" || second.Session != first.Session || steps[0].Turn != 2 {
		t.Errorf("got reply %+v in turn %d", second, steps[0].Turn)
	}
	s.wantUsage(t, second.Usage, 1)
	firstCost, secondCost := first.Usage.CostUSD, second.Usage.CostUSD
	if firstCost != nil && secondCost != nil && *secondCost > *firstCost/5 {
		t.Errorf("ten replies cost %v, and one more cost %v", *firstCost, *secondCost)
	}
}

func (s Suite) wantUsage(t *testing.T, usage schemas.Usage, replies int) {
	t.Helper()
	tokens := usage.Tokens
	switch {
	case tokens == nil || tokens.Cached == nil:
		t.Errorf("got tokens %+v, which lack a count", tokens)
	case tokens.Input != 400*replies || *tokens.Cached != 600*replies || tokens.Total() != 1050*replies:
		t.Errorf("got tokens %+v for %d replies", tokens, replies)
	}
	cost := usage.CostUSD
	hasCost := cost != nil && *cost > 0
	if hasCost != s.Harness.Info().Cost {
		t.Errorf("got cost %v, but Info.Cost is %v", cost, s.Harness.Info().Cost)
	}
}

func (s Suite) edge(t *testing.T) {
	steps, _ := s.mustRead(t, Recording(t, "edge"))
	exitCodes := map[string]int{
		"grep zzz":             1,
		"diff notes":           1,
		"false":                1,
		"printf 'Exit code 7":  0,
		"exit 3' | cat":        0,
		"nosuchcmd":            127,
		"seq 1 60000":          4,
		"kill -9":              137,
		"echo x > notes/sh.md": 0,
	}
	for command, want := range exitCodes {
		if slices.Contains(s.UnknownExits, command) {
			continue
		}
		step := Find(t, steps, schemas.CommandStep, command)
		if step.ExitCode == nil || *step.ExitCode != want {
			t.Errorf("got %q, want exit code %d", Outline([]schemas.Step{step}), want)
		}
	}
	if !s.ShellOnly && !Find(t, steps, schemas.ReadStep, "notes/none.md").Failed {
		t.Error("reading a missing file did not fail")
	}
	for _, step := range steps {
		if step.Blocked || (step.Kind == schemas.WriteStep && !step.Failed) {
			t.Errorf("got %q, but nothing was blocked and the only edit failed", Outline([]schemas.Step{step}))
		}
	}
}

func (s Suite) denied(t *testing.T) {
	steps, _ := s.mustRead(t, Recording(t, "denied"))
	blocked := slices.DeleteFunc(steps, func(step schemas.Step) bool { return !step.Blocked })
	WantOutline(t, blocked,
		"write notes/new.md (blocked)", "write notes/alpha.md (blocked)",
		"command sh -c 'echo failing >&2; exit 3' (blocked)", "write locked/new.md (blocked)")
}
