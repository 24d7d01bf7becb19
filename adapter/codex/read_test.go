package codex_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/codex"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/schemas"
)

func TestConformance(t *testing.T) {
	conformance.Suite{Harness: codex.New(), Model: "gpt-6.3-astra", ShellOnly: true}.Run(t)
}

func read(t *testing.T, replay conformance.Replay) ([]schemas.Step, adapter.Reply) {
	t.Helper()
	steps, reply, err := replay.Read(codex.New())
	if err != nil || reply.UnknownEvents != 0 {
		t.Fatalf("error %v, with %d unknown events", err, reply.UnknownEvents)
	}
	return steps, reply
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copied is a recording whose home folder may be changed, with its log's path and text.
func copied(t *testing.T, name string) (replay conformance.Replay, path, log string) {
	t.Helper()
	replay = conformance.Recording(t, name)
	home := t.TempDir()
	must(t, os.CopyFS(home, os.DirFS(replay.Turn.Home)))
	replay.Turn.Home = home
	paths, _ := filepath.Glob(filepath.Join(home, ".codex", "sessions", "2026", "12", "25", "*"))
	data, err := os.ReadFile(paths[0])
	must(t, err)
	return replay, paths[0], string(data)
}

func TestScripts(t *testing.T) {
	steps, reply := read(t, conformance.Recording(t, "scripts"))
	conformance.WantOutline(t, steps,
		"tool exec", "command cat beta.md (0)", // and not the command in the branch that was not taken
		"command rm notes/beta.md (blocked)", "command echo one (0)",
		"tool exec (blocked)",
		"command echo Command blocked by PreToolUse hook (0)",
		"remove notes/alpha.md", "move notes/gamma.md notes/moved.md",
		"read a.png", "tool mcp__index__ping", "message DONE", "command sleep 30")
	step := conformance.Find(t, steps, schemas.CommandStep, "cat beta.md")
	if step.Dir != conformance.Vault+"/notes" || !step.Start.Before(step.End) {
		t.Errorf("ran in %q from %v to %v", step.Dir, step.Start, step.End)
	}
	if step := conformance.Find(t, steps, schemas.ToolStep, "ping"); step.Output != "pong" || reply.Gaps != nil {
		t.Errorf("got %+v and gaps %q", step, reply.Gaps)
	}
}

func TestDroppedCommands(t *testing.T) {
	const dropped = "command echo Permission denied 1; exit 1 (1)"
	steps, reply := read(t, conformance.Recording(t, "direct"))
	conformance.WantOutline(t, steps, dropped,
		"command rm notes/beta.md (blocked)", "write locked/new.md (blocked)", "write notes/new.md", "message DONE")
	if steps[0].Dir != conformance.Vault+"/notes" || steps[0].Output != "Permission denied 1\n" || reply.Gaps != nil {
		t.Errorf("got %+v and gaps %q", steps[0], reply.Gaps)
	}
	steps, reply = read(t, conformance.Recording(t, "dropped"))
	conformance.WantOutline(t, steps, dropped, "tool exec", "message DONE")
	if steps[0].Output != "Permission denied 1\n" || len(reply.Gaps) != 1 {
		t.Errorf("got %+v; a command that a script worked out left gaps %q", steps[0], reply.Gaps)
	}
}

func TestSpoiltLogLosesNothingOfTheStream(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "log")
	for name, spoil := range map[string]func(path, log string) error{
		"missing": func(string, string) error { return nil },
		"folder":  func(path, _ string) error { return os.Mkdir(path, 0o700) },
		"link": func(path, log string) error {
			must(t, os.WriteFile(elsewhere, []byte(log), 0o600))
			return os.Symlink(elsewhere, path)
		},
		"cut": func(path, log string) error { return os.WriteFile(path, []byte(log[:len(log)/3]), 0o600) },
	} {
		replay, path, log := copied(t, "main")
		must(t, os.Remove(path))
		must(t, spoil(path, log))
		steps, reply := read(t, replay)
		if !slices.Contains(conformance.Outline(steps), "command cat notes/beta.md (0)") ||
			len(reply.Gaps) != 1 || reply.Usage.Tokens.Total() != 10*1050 {
			t.Errorf("%s: got %q and %+v", name, conformance.Outline(steps), reply)
		}
	}
	replay, path, log := copied(t, "main")
	rewritten := strings.NewReplacer("cat notes/beta.md", "true", `"exit_code":3`, `"exit_code":0`).Replace(log)
	must(t, os.WriteFile(path, []byte(rewritten), 0o600))
	steps, _ := read(t, replay)
	conformance.Find(t, steps, schemas.CommandStep, "cat notes/beta.md")
	if step := conformance.Find(t, steps, schemas.CommandStep, "exit 3"); *step.ExitCode != 3 {
		t.Errorf("an edited log changed the exit code to %d", *step.ExitCode)
	}
}

func TestImports(t *testing.T) {
	whole := conformance.Recording(t, "main")
	want, _ := read(t, whole)
	_, _, log := copied(t, "resume")
	steps, reply := read(t, conformance.Replay{Stdout: log})
	conformance.WantOutline(t, steps, slices.Concat(
		[]string{"prompt Update the notes."},
		conformance.Outline(want),
		[]string{"prompt Once more.", "message SECOND TURN DONE"})...)
	if steps[len(steps)-1].Turn != 2 || reply.Usage.Tokens.Total() != 11*1050 ||
		strings.Join(reply.Models, "+") != "gpt-6.3-astra" || reply.Gaps != nil {
		t.Errorf("the log gave %+v", reply)
	}
	for _, pair := range [][2]string{{"paginated", "legacy"}, {"tools.apply_patch(", "tools.spawn_agent("}} {
		if _, reply := read(t, conformance.Replay{Stdout: strings.Replace(log, pair[0], pair[1], 1)}); len(reply.Gaps) != 1 {
			t.Errorf("%s left gaps %q", pair[1], reply.Gaps)
		}
	}
	steps, reply = read(t, conformance.Replay{Stdout: whole.Stdout})
	if len(steps) != len(want)-1 || len(reply.Gaps) != 1 || len(reply.Models) > 0 {
		t.Errorf("the stream gave %q and %+v", conformance.Outline(steps), reply)
	}
	for _, stdout := range []string{
		conformance.Replay{Stdout: log}.Until(t, "echo ok").Stdout,
		`{"type":"system","subtype":"init"}` + "\n" + `{"type":"result"}`, `{"type":"error","message":"another CLI's"}`,
	} {
		if _, _, err := (conformance.Replay{Stdout: stdout}).Read(codex.New()); err == nil {
			t.Errorf("no error for %.80s", stdout)
		}
	}
}

func TestReroutedModel(t *testing.T) {
	const notice = `{"type":"item.completed","item":{"type":"error",` +
		`"message":"model rerouted: gpt-6.3-astra -> a+b (Reason)"}}` + "\n"
	early, late := conformance.Recording(t, "main"), conformance.Recording(t, "main")
	early.Stdout = notice + early.Stdout
	late.Stdout += notice
	if _, reply := read(t, early); !slices.Equal(reply.Models, []string{"a+b"}) {
		t.Errorf("a reroute before any answer gave %q", reply.Models)
	}
	if _, reply := read(t, late); !slices.Equal(reply.Models, []string{"gpt-6.3-astra", "a+b"}) {
		t.Errorf("a reroute after an answer gave %q", reply.Models)
	}
}

func TestFaults(t *testing.T) {
	saying := func(message string) conformance.Replay {
		return conformance.Replay{Stdout: `{"type":"turn.failed","error":{"message":"` + message + `"}}`}
	}
	retrying := conformance.Recording(t, "error-529").Until(t, "Reconnecting")
	unconfined := conformance.Recording(t, "main")
	retrying.TimedOut, unconfined.Turn.OwnSandbox = true, true
	for name, c := range map[string]struct {
		replay conformance.Replay
		kind   adapter.FaultKind
		text   string
	}{
		"401":    {conformance.Recording(t, "error-401"), adapter.Fatal, "codex login"},
		"404":    {conformance.Recording(t, "error-404"), adapter.Fatal, "check its name"},
		"limit":  {conformance.Recording(t, "error-quota"), adapter.OutOfQuota, "usage limit"},
		"credit": {saying("Quota exceeded. Check your plan"), adapter.OutOfQuota, "add credit"},
		"plan": {
			saying("The 'x' model is not supported when using Codex with a ChatGPT account."),
			adapter.Fatal, "check its name",
		},
		"old":      {saying("The 'x' model requires a newer version of Codex."), adapter.Fatal, "npm install"},
		"effort":   {saying("invalid_request_error, param reasoning.effort"), adapter.Fatal, "both models"},
		"retrying": {retrying, adapter.Transient, "529"},
		"flag": {
			conformance.Replay{Stderr: "error: unexpected argument '--config'", ExitCode: 2},
			adapter.Fatal, "npm install",
		},
		"unconfined": {unconfined, adapter.Fatal, "without the sandbox"},
		"400":        {saying(`{\"error\": \"no such parameter\"}`), adapter.Fatal, "no such parameter"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := c.replay.Read(codex.New())
			conformance.WantFault(t, err, c.kind, c.text)
		})
	}
}

func TestSandboxIsTriedBeforeItIsBlamed(t *testing.T) {
	replay := withLog(t, "direct", `Output:\nPermission`, `Output:\nbwrap: Permission`)
	replay.Turn.OwnSandbox = true
	exitCode := 0
	replay.Turn.AsUser = func(adapter.Launch) (adapter.Output, error) {
		return adapter.Output{
			ExitCode: exitCode, Stdout: strings.NewReader(""), Stderr: strings.NewReader("no namespaces"),
		}, nil
	}
	if _, reply := read(t, replay); len(reply.Gaps) != 1 {
		t.Errorf("a sandbox that works again left gaps %q", reply.Gaps)
	}
	exitCode = 1
	_, _, err := replay.Read(codex.New())
	conformance.WantFault(t, err, adapter.Fatal, "no namespaces")

	failedPatch := withLog(t, "edge", `"type":"disabled"`, `"type":"managed"`)
	failedPatch.Turn.OwnSandbox, failedPatch.Turn.AsUser = true, replay.Turn.AsUser
	_, _, err = failedPatch.Read(codex.New())
	conformance.WantFault(t, err, adapter.Fatal, "no namespaces")
}

func TestTimeOutAfterAGoodRetryIsTheModels(t *testing.T) {
	replay := conformance.Recording(t, "main").Until(t, "echo ok")
	replay.Stdout, replay.TimedOut = `{"type":"error","message":"Reconnecting... 1/2"}`+"\n"+replay.Stdout, true
	if _, reply := read(t, replay); reply.Usage.Tokens == nil {
		t.Error("the log's tokens were not counted")
	}
}

// withLog is a recording with each old text of its log replaced by the new one after it.
func withLog(t *testing.T, name string, pairs ...string) conformance.Replay {
	t.Helper()
	replay, path, log := copied(t, name)
	changed := strings.NewReplacer(pairs...).Replace(log)
	if changed == log {
		t.Fatalf("the log does not hold %q", pairs[0])
	}
	must(t, os.WriteFile(path, []byte(changed), 0o600))
	return replay
}

func TestLogCannotTakeBackWhatRan(t *testing.T) {
	want, _ := read(t, conformance.Recording(t, "main"))
	for _, status := range []string{"declined", "failed"} {
		steps, _ := read(t, withLog(t, "main", `"status":"completed"`, `"status":"`+status+`"`))
		conformance.WantOutline(t, steps, conformance.Outline(want)...)
	}
}

func TestPatchesKeepTheirText(t *testing.T) {
	steps, _ := read(t, conformance.Recording(t, "scripts"))
	direct, _ := read(t, conformance.Recording(t, "direct"))
	moved := conformance.Find(t, steps, schemas.MoveStep, "gamma")
	refused := conformance.Find(t, direct, schemas.WriteStep, "locked")
	removed := conformance.Find(t, steps, schemas.RemoveStep, "alpha")
	if moved.Input != "yes\n" || refused.Input != "x\n" || removed.Input != "" {
		t.Errorf("got %q, %q and %q", moved.Input, refused.Input, removed.Input)
	}
}

func TestTypingIntoACommandIsAGap(t *testing.T) {
	const call = `await tools.view_image({path: \"a.png\"})`
	for chars, want := range map[string]int{`cat private/diary.md\\n`: 1, "": 0, `\\u0003`: 0} {
		typing := withLog(t, "scripts", call, `await tools.write_stdin({session_id: 1, chars: \"`+chars+`\"})`)
		if _, reply := read(t, typing); len(reply.Gaps) != want {
			t.Errorf("typing %q left gaps %q", chars, reply.Gaps)
		}
	}
	direct := withLog(t, "direct",
		`"exec_command","arguments":"{\"cmd\":\"rm notes/beta.md`,
		`"write_stdin","arguments":"{\"chars\":\"ls\\n`)
	if _, reply := read(t, direct); len(reply.Gaps) != 1 {
		t.Errorf("a direct call left gaps %q", reply.Gaps)
	}
}

func TestServersToolNamesItsFile(t *testing.T) {
	const none, named = `"arguments":{}`, `"arguments":{"path":"private/diary.md"}`
	replay := withLog(t, "scripts", none, named)
	replay.Stdout = strings.ReplaceAll(replay.Stdout, none, named)
	steps, _ := read(t, replay)
	step := conformance.Find(t, steps, schemas.ToolStep, "ping")
	if !slices.Equal(step.Paths, []string{"private/diary.md"}) || len(steps) != 12 {
		t.Errorf("got %+v among %d steps", step, len(steps))
	}
}

func TestTurnThatAskedNoModel(t *testing.T) {
	replay := conformance.Recording(t, "main").Until(t, "turn.started")
	replay.Stdout, replay.Turn.Home = replay.Stdout+`{"type":"turn.completed","usage":{}}`, t.TempDir()
	_, _, err := replay.Read(codex.New())
	conformance.WantFault(t, err, adapter.Transient, "no model answered")
}
