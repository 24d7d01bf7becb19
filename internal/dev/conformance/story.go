package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

const finalMessage = "All done: alpha updated, new note written."

// Outline gives a line for each step, with its outcome and with paths relative to the vault.
func Outline(steps []schemas.Step) (lines []string) {
	for _, step := range steps {
		var about string
		switch step.Kind {
		case schemas.LogStep:
			continue
		case schemas.MessageStep, schemas.PromptStep:
			about = step.Output
		case schemas.CommandStep:
			about = step.Command
		case schemas.SearchStep, schemas.ListStep:
			about = step.Input
		case schemas.ToolStep:
			about = step.Tool
		default:
			about = strings.Join(step.Paths, " ")
		}
		line := fmt.Sprintf("%s %s", step.Kind, strings.ReplaceAll(about, Vault+"/", ""))
		switch {
		case step.Blocked:
			line += " (blocked)"
		case step.Failed:
			line += " (failed)"
		case step.ExitCode != nil:
			line += fmt.Sprintf(" (%d)", *step.ExitCode)
		}
		lines = append(lines, line)
	}
	return lines
}

// WantOutline checks the steps against their [Outline].
func WantOutline(t testing.TB, steps []schemas.Step, want ...string) {
	t.Helper()
	if got := Outline(steps); !slices.Equal(got, want) {
		t.Errorf("got steps\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (s Suite) main(t *testing.T) {
	steps, reply := s.clean(t, Recording(t, "main"))
	looks := []string{"read notes/alpha.md", "list **/*.md", "search needle"}
	if s.ShellOnly {
		looks = []string{"command sed -n '1,200p' notes/alpha.md (0)", "command rg --files (0)", "command rg -n needle . (0)"}
	}
	want := slices.Concat([]string{"message I will read the note first."}, looks, []string{
		"write notes/new.md", "write notes/alpha.md",
		"command echo ok (0)", "command sh -c 'echo failing >&2; exit 3' (3)", "command cat notes/beta.md (0)",
		"write locked/new.md (blocked)",
	})
	WantOutline(t, steps, append(want, "message "+finalMessage)...)

	// A protected read is proved by what the model was shown.
	for _, text := range []string{"status: draft", "needle one", "# Beta"} {
		if !slices.ContainsFunc(steps, func(step schemas.Step) bool { return strings.Contains(step.Output, text) }) {
			t.Errorf("no step's output holds %q", text)
		}
	}
	// It is also proved by what the model wrote.
	if written := Find(t, steps, schemas.WriteStep, "notes/new.md").Input; !strings.Contains(written, "# New") {
		t.Errorf("the new note's text is %q", written)
	}
	for _, step := range steps {
		if step.Turn != 1 || !step.End.IsZero() && step.End.Before(step.Start) {
			t.Errorf("%s: turn %d, from %v to %v", step.Call(), step.Turn, step.Start, step.End)
		}
	}
	if reply.Message != finalMessage || strings.Join(reply.Models, "+") != s.Model || reply.Session == "" {
		t.Errorf("got reply %+v", reply)
	}
	s.wantUsage(t, reply.Usage, 10)
}

func (s Suite) resume(t *testing.T) {
	_, first := s.clean(t, Recording(t, "main"))
	replay := Recording(t, "resume")
	replay.Turn.Number, replay.Turn.Session, replay.Turn.Spent = 2, first.Session, first.Usage
	steps, second := s.clean(t, replay)
	WantOutline(t, steps, "message SECOND TURN DONE")
	if second.Message != "SECOND TURN DONE" || second.Session != first.Session || steps[0].Turn != 2 {
		t.Errorf("got reply %+v in turn %d", second, steps[0].Turn)
	}
	s.wantUsage(t, second.Usage, 1)
	if a, b := first.Usage.CostUSD, second.Usage.CostUSD; a != nil && b != nil && *b > *a/5 {
		t.Errorf("ten replies cost %v, and one more cost %v", *a, *b)
	}
}

func (s Suite) wantUsage(t *testing.T, usage schemas.Usage, replies int) {
	t.Helper()
	if k := usage.Tokens; k == nil || k.Cached == nil || k.Input != 400*replies || *k.Cached != 600*replies || k.Total() != 1050*replies {
		t.Errorf("got tokens %+v for %d replies", k, replies)
	}
	if cost := usage.CostUSD; (cost != nil && *cost > 0) != s.Harness.Info().Cost {
		t.Errorf("got cost %v, but Info.Cost is %v", cost, s.Harness.Info().Cost)
	}
}

func (s Suite) edge(t *testing.T) {
	steps, _ := s.clean(t, Recording(t, "edge"))
	for command, want := range map[string]int{
		"grep zzz": 1, "diff notes": 1, "false": 1, "printf 'Exit code 7": 0, "exit 3' | cat": 0,
		"nosuchcmd": 127, "seq 1 60000": 4, "kill -9": 137, "echo x > notes/sh.md": 0,
	} {
		if slices.Contains(s.UnknownExits, command) {
			continue
		}
		if step := Find(t, steps, schemas.CommandStep, command); step.ExitCode == nil || *step.ExitCode != want {
			t.Errorf("got %q, want exit code %d", Outline([]schemas.Step{step}), want)
		}
	}
	if !s.ShellOnly && !Find(t, steps, schemas.ReadStep, "notes/none.md").Failed {
		t.Error("reading a missing file did not fail")
	}
	for _, step := range steps {
		if step.Blocked || step.Kind == schemas.WriteStep && !step.Failed {
			t.Errorf("got %q, but nothing was blocked and the only edit failed", Outline([]schemas.Step{step}))
		}
	}
}

func (s Suite) denied(t *testing.T) {
	steps, _ := s.clean(t, Recording(t, "denied"))
	WantOutline(t, slices.DeleteFunc(steps, func(step schemas.Step) bool { return !step.Blocked }),
		"write notes/new.md (blocked)", "write notes/alpha.md (blocked)",
		"command sh -c 'echo failing >&2; exit 3' (blocked)", "write locked/new.md (blocked)")
}

func (s Suite) apiErrors(t *testing.T) {
	for name, kind := range map[string]adapter.FaultKind{"error-401": adapter.Fatal, "error-429": adapter.Transient, "error-529": adapter.Transient} {
		for _, exitCode := range []int{0, 1} {
			replay := Recording(t, name)
			replay.ExitCode = exitCode
			steps, reply, err := replay.Read(s.Harness)
			WantFault(t, err, kind, "")
			WantOutline(t, steps)
			if reply.Message != "" {
				t.Errorf("%s: the error became the agent's message: %q", name, reply.Message)
			}
		}
	}
}

func (s Suite) damage(t *testing.T) {
	whole := Recording(t, "main")
	wholeSteps, _ := s.clean(t, whole)
	with := func(stdout string) Replay { return Replay{Turn: whole.Turn, Stdout: stdout} }

	padding := strings.Repeat("x", 1<<20)
	steps, reply, err := with(`{"type":"novelty","text":"` + padding + "\"}\na stray warning\n\n" + whole.Stdout).Read(s.Harness)
	if err != nil || reply.UnknownEvents != 2 {
		t.Errorf("two unknown lines gave %v and a count of %d", err, reply.UnknownEvents)
	}
	WantOutline(t, steps, Outline(wholeSteps)...)

	cut := whole.Until(t, "echo ok")
	crashed := whole
	crashed.ExitCode = 139
	for name, replay := range map[string]Replay{
		"empty": with(""), "prose": with("hello\n"), "foreign": with(`{"type":"novelty"}`), "cut": cut, "crashed": crashed,
		"broken line": with(strings.Replace(whole.Stdout, "echo ok", "echo\n", 1)),
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := replay.Read(s.Harness)
			WantFault(t, err, adapter.Transient, "")
		})
	}

	cut.Stdout, cut.TimedOut, cut.ExitCode = cut.Stdout+`{"type":"half a li`, true, -1
	steps, _ = s.clean(t, cut)
	Find(t, steps, schemas.WriteStep, "notes/new.md")
	Find(t, steps, schemas.CommandStep, "echo ok")
}

// silence is a server that takes the request and never answers, which says nothing of the model.
func (s Suite) silence(t *testing.T) {
	replay := Recording(t, "main")
	replay.Stdout, _, _ = strings.Cut(replay.Stdout, "\n")
	replay.Turn.Home, replay.TimedOut, replay.ExitCode = t.TempDir(), true, -1
	_, _, err := replay.Read(s.Harness)
	WantFault(t, err, adapter.Transient, "no model answered")
}

func (s Suite) launch(t *testing.T) {
	info := s.Harness.Info()
	turn := adapter.Turn{
		Number: 2, Repeat: 1, Prompt: "--help", Model: "the-model", Session: "the-session",
		Work: t.TempDir(), Home: t.TempDir(), Env: map[string]string{},
	}
	for _, name := range info.Credentials {
		turn.Env[name] = "the-secret"
	}
	launch, err := s.Harness.Launch(turn)
	if err != nil {
		t.Fatal(err)
	}
	args := strings.Join(launch.Args, " ")
	if launch.Stdin != turn.Prompt || strings.Contains(args, turn.Prompt) || strings.Contains(args, "the-secret") {
		t.Errorf("the prompt belongs on stdin, and no credential in the arguments: %+v", launch)
	}
	if !strings.Contains(args, turn.Model) || !strings.Contains(args, turn.Session) {
		t.Errorf("the model or the session is missing from %q", args)
	}
}
