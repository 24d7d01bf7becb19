package opencode_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/opencode"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/schemas"
)

func TestConformance(t *testing.T) {
	userHome(t, "")
	conformance.Suite{Harness: opencode.New(), Model: "m1", UnknownExits: []string{"kill -9"}}.Run(t)
}

func read(t *testing.T, replay conformance.Replay) ([]schemas.Step, adapter.Reply) {
	t.Helper()
	steps, reply, err := replay.Read(opencode.New())
	if err != nil || reply.UnknownEvents != 0 {
		t.Fatalf("error %v, with %d unknown events", err, reply.UnknownEvents)
	}
	return steps, reply
}

func edited(t *testing.T, replay conformance.Replay, old, edit string) conformance.Replay {
	t.Helper()
	if !strings.Contains(replay.Stdout, old) {
		t.Fatalf("the recording does not hold %q", old)
	}
	replay.Stdout = strings.ReplaceAll(replay.Stdout, old, edit)
	return replay
}

// imported is a recording as a user would have made it, without our plugin.
func imported(t *testing.T, name string) conformance.Replay {
	lines := slices.Collect(strings.Lines(conformance.Recording(t, name).Stdout))
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, `{"type":"migrate_`) })
	return conformance.Replay{Stdout: strings.Join(lines, "")}
}

func TestGuardsPatchesAndSubagents(t *testing.T) {
	steps, reply := read(t, conformance.Recording(t, "guards"))
	conformance.WantOutline(t, steps,
		"command echo hooked (blocked)", "command rm notes/beta.md (blocked)", // a plugin, then a rule
		"list ", "command cat beta.md (0)", "tool bash (failed)", "tool bash (failed)",
		"tool invalid (failed)", "command git status (128)",
		"write notes/new.md", "move notes/alpha.md notes/moved.md", "remove notes/gamma.md", "write locked/new.md (blocked)",
		"read private/diary.md", "message sub done", "tool task", "message done")
	if reply.Message != "done" || reply.Usage.Tokens.Total() != 14*1050 || len(reply.Gaps) > 0 {
		t.Errorf("got %+v, want the sub-agent's tokens but not its message", reply)
	}
	if reply.Usage.CostUSD != nil {
		t.Error("a model with no known price has a cost")
	}
	for command, want := range map[string]string{"cat beta.md": "notes", "git status": "."} {
		step := conformance.Find(t, steps, schemas.CommandStep, command)
		if step.Dir != want || !step.Start.Before(step.End) {
			t.Errorf("%s ran in %q from %v to %v, want %q", command, step.Dir, step.Start, step.End, want)
		}
	}
	if got := conformance.Find(t, steps, schemas.WriteStep, "notes/new.md").Input; got != "# New\n" {
		t.Errorf("the patch wrote %q", got)
	}
}

func TestStreamAlone(t *testing.T) {
	want, _ := read(t, conformance.Recording(t, "main"))
	steps, reply := read(t, imported(t, "main"))
	conformance.WantOutline(t, steps, conformance.Outline(want)...)
	if len(reply.Models) > 0 || len(reply.Gaps) > 0 {
		t.Errorf("got %+v", reply)
	}
	if _, reply := read(t, imported(t, "guards")); len(reply.Gaps) != 1 {
		t.Errorf("a sub-agent left the gaps %q", reply.Gaps)
	}

	live := imported(t, "main")
	live.Turn.Number = 1
	_, _, err := live.Read(opencode.New())
	conformance.WantFault(t, err, adapter.Transient, "plugin did not load")
}

func TestStopWithoutAFinalMessage(t *testing.T) {
	cut := imported(t, "main").Until(t, "specified a rule")
	cut.Stdout += `{"type":"step_finish","sessionID":"ses_1","part":{"type":"step-finish","reason":"tool-calls"}}`
	_, _, err := cut.Read(opencode.New())
	conformance.WantFault(t, err, adapter.Transient, "ends before")

	steps, reply := read(t, edited(t, cut, "The user has specified a rule", "The user rejected permission"))
	if !steps[len(steps)-1].Blocked || reply.Message != "" {
		t.Errorf("a dismissed call gave %q and the message %q", conformance.Outline(steps), reply.Message)
	}
}

func TestExport(t *testing.T) {
	first, _ := read(t, conformance.Recording(t, "main"))
	replay := imported(t, "export")
	indented := jsontext.Value(replay.Stdout)
	if err := indented.Indent(); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{replay.Stdout, "Exporting session: ses_1\n" + string(indented)} {
		steps, reply := read(t, conformance.Replay{Stdout: text})
		prompt := []string{"prompt Update the notes."}
		conformance.WantOutline(t, steps,
			slices.Concat(prompt, conformance.Outline(first), prompt, []string{"message SECOND TURN DONE"})...)
		if steps[len(steps)-1].Turn != 2 || strings.Join(reply.Models, "+") != "compatible/m1" ||
			reply.Usage.Tokens.Total() != 11*1050 {
			t.Errorf("got %+v", reply)
		}
	}

	byUser, _ := read(t, edited(t, replay, `"parts":[{"type":"step-start"},{"type":"text","text":"I will`,
		`"parts":[]},{"info":{"role":"user"},`+
			`"parts":[{"type":"text","synthetic":true,"text":"The following tool was executed by the user"}]},`+
			`{"info":{"role":"assistant"},"parts":[{"type":"text","text":"I will`))
	if slices.Contains(conformance.Outline(byUser), "read notes/alpha.md") {
		t.Error("the user's own call was taken for the agent's")
	}
	for _, broken := range []conformance.Replay{
		{Stdout: replay.Stdout[:len(replay.Stdout)/2]}, {Stdout: `{"info": {}}`},
		edited(t, replay, `"SECOND TURN DONE"`, `"[redacted:text:1]"`),
		edited(t, replay, `"reason":"stop"`, `"reason":"tool-calls"`),
	} {
		_, _, err := broken.Read(opencode.New())
		conformance.WantFault(t, err, adapter.Transient, "cannot use")
	}
}

func TestOtherCLIs(t *testing.T) {
	files, _ := filepath.Glob("../*/testdata/*.jsonl")
	files = slices.DeleteFunc(files, func(name string) bool { return strings.Contains(name, "opencode") })
	if len(files) == 0 {
		t.Fatal("no other recording was found")
	}
	for _, name := range files {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if steps, _, err := (conformance.Replay{Stdout: string(data)}).Read(opencode.New()); err == nil || len(steps) > 0 {
			t.Errorf("%s gave %d steps and %v", name, len(steps), err)
		}
	}
}

func TestFaults(t *testing.T) {
	retrying := conformance.Recording(t, "error-429").Until(t, "migrate_retry")
	retrying.TimedOut = true
	silent := conformance.Recording(t, "error-429").Until(t, "migrate_ready")
	silent.TimedOut = true
	stopped := func(name, session string) conformance.Replay {
		return conformance.Replay{
			Turn:   adapter.Turn{Number: 1, Session: session},
			Stdout: `{"type":"migrate_stop","error":{"name":"` + name + `","data":{"message":"why"}}}`,
		}
	}
	for _, c := range []struct {
		replay conformance.Replay
		kind   adapter.FaultKind
		text   string
	}{
		{retrying, adapter.Transient, "HTTP 429"},
		{silent, adapter.Transient, "no model answered"},
		{edited(t, retrying, "rate_limit_exceeded", "usage_limit_reached"), adapter.OutOfQuota, "used up"},
		{stopped("NoModel", ""), adapter.Fatal, "opencode models"},
		{stopped("SetUp", ""), adapter.Fatal, "why"},
		{stopped("SetUp", "ses_1"), adapter.Transient, "why"}, // by now it may be the agent's doing
		{stopped("Expired", ""), adapter.Transient, "why"},
		{conformance.Replay{ExitCode: 1, Stderr: "Error: Configuration is invalid"}, adapter.Fatal, "vault's settings"},
	} {
		_, _, err := c.replay.Read(opencode.New())
		conformance.WantFault(t, err, c.kind, c.text)
	}

	recovered := conformance.Recording(t, "main")
	recovered.Stdout = retrying.Stdout + recovered.Stdout
	read(t, recovered)
}

func TestSubagentsServerErrorIsNotTheModels(t *testing.T) {
	replay := conformance.Recording(t, "main").Until(t, "migrate_ready")
	replay.Stdout += `{"type":"migrate_call","part":{"tool":"task","callID":"1"}}` + "\n" +
		`{"type":"tool_use","part":{"type":"tool","tool":"task","callID":"1",` +
		`"state":{"status":"error","error":"Subagent failed (task_id: ses_2): no credit"}}}` + "\n" +
		conformance.Recording(t, "resume").Stdout
	_, _, err := replay.Read(opencode.New())
	conformance.WantFault(t, err, adapter.Transient, "no credit")
}

func TestCrashWhileCompactingIsNotTheModels(t *testing.T) {
	replay := conformance.Recording(t, "main").Until(t, "step_finish")
	replay.Stdout += `{"type":"error","sessionID":"ses_1","error":{"name":"ContextOverflowError","data":{"message":"no"}}}`
	replay.ExitCode = 1
	if _, reply := read(t, replay); reply.EndedBy != schemas.ContextOverflow {
		t.Errorf("got %+v", reply)
	}
	replay.ExitCode = 137
	_, _, err := replay.Read(opencode.New())
	conformance.WantFault(t, err, adapter.Transient, "ends before")
}
