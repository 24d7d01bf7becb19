package gemini_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/gemini"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/schemas"
)

const logFile = ".gemini/tmp/vault/chats/session-2026-12-25T11-23-2b5747a9.jsonl"

func TestConformance(t *testing.T) {
	conformance.Suite{Harness: gemini.New(), Model: "gemini-3.8-flash"}.Run(t)
}

func read(t *testing.T, replay conformance.Replay) ([]schemas.Step, adapter.Reply) {
	t.Helper()
	steps, reply, err := replay.Read(gemini.New())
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

func put(t *testing.T, dir, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func mainLog(t *testing.T) string {
	data, err := os.ReadFile(filepath.Join("testdata/main.home", logFile))
	must(t, err)
	return string(data)
}

// edited is the main story, with each old text replaced by the new one after it in both the stream and the log.
func edited(t *testing.T, pairs ...string) conformance.Replay {
	t.Helper()
	replay, log := conformance.Recording(t, "main"), mainLog(t)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(replay.Stdout+log, pair[0]) {
			t.Fatalf("the recording does not hold %q", pair[0])
		}
		replay.Stdout, log = strings.ReplaceAll(replay.Stdout, pair[0], pair[1]), strings.ReplaceAll(log, pair[0], pair[1])
	}
	replay.Turn.Home = t.TempDir()
	put(t, replay.Turn.Home, logFile, log)
	return replay
}

func without(text, word string) string {
	hasWord := func(line string) bool { return strings.Contains(line, word) }
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(text, "\n"), hasWord), "")
}

func TestOddCalls(t *testing.T) {
	const denial = `"message":"Tool execution denied by policy."`
	const shownDenial = `"output":"Tool execution denied by policy."`
	const echoed = `Output: ok\n`
	for want, pairs := range map[string][]string{
		"write locked/new.md (blocked)": {denial, `"message":"Tool execution blocked: no"`},
		"write locked/new.md (failed)":  {denial, `"message":"disk trouble"`},
		"write locked/new.md":           {denial, `"message":"no"`, shownDenial, `"output":"Tool result blocked: no"`},
		"write notes/alpha.md": {
			`"file_path":"notes/alpha.md","instruction"`, `"file_path":"alpha.md","instruction"`,
		},
		"read @x.md x.md":        {`{"file_path":"notes/alpha.md"}`, `{"file_path":"@x.md"}`},
		"tool run_shell_command": {`{"command":"echo ok"}`, `{"command":["echo"]}`},
		"tool run_shell_command (failed)": {
			`"status":"success","output":"ok"`, `"status":"error","error":{"message":"bad folder"}`,
		},
		"command echo ok (7)": {
			echoed, `Output: Exit Code: 7\nExit Code: 7\nBackground PIDs: 5\n`,
			`"output":"ok"`, `"output":"Exit Code: 7"`,
		},
		"command echo ok (0)":       {echoed, `Output: Signal: 9\n`, `"output":"ok"`, `"output":"Signal: 9"`},
		"command echo ok":           {`<untrusted_context>\n` + echoed, `Command is running in background. `},
		"command echo ok (blocked)": {`<untrusted_context>\n` + echoed, `Command injection detected: `},
	} {
		if steps, _ := read(t, edited(t, pairs...)); !slices.Contains(conformance.Outline(steps), want) {
			t.Errorf("no %q in %q", want, conformance.Outline(steps))
		}
	}
}

func TestFoldersAndTimes(t *testing.T) {
	steps, reply := read(t, edited(t, `{"command":"echo ok"}`, `{"command":"echo ok","dir_path":"notes"}`,
		`{"pattern":"needle"}`, `{"pattern":"needle","dir_path":"notes","include_pattern":"*.md"}`))
	search := conformance.Find(t, steps, schemas.SearchStep, "notes")
	if search.Paths[0] != "notes" || search.Glob != "*.md" || search.End.Sub(search.Start).Milliseconds() != 90 {
		t.Errorf("got %+v", search)
	}
	a := conformance.Find(t, steps, schemas.CommandStep, "echo ok")
	b := conformance.Find(t, steps, schemas.CommandStep, "cat")
	if a.Dir != "notes" || b.Dir != "." {
		t.Errorf("the commands ran in %q and %q", a.Dir, b.Dir)
	}
	if *reply.Usage.Tokens.Reasoning != 200 || len(reply.Gaps) > 0 {
		t.Errorf("got tokens %+v and gaps %q", reply.Usage.Tokens, reply.Gaps)
	}
}

func TestCallOnlyInTheLog(t *testing.T) {
	replay := conformance.Recording(t, "main")
	want, _ := read(t, replay)
	replay.Stdout = without(replay.Stdout, "grep_search")
	steps, _ := read(t, replay)
	conformance.WantOutline(t, steps, conformance.Outline(want)...)
}

func TestEarlierTurnIsNotReadAgain(t *testing.T) {
	replay := conformance.Recording(t, "resume")
	replay.Turn.Number, replay.Turn.Home = 2, "testdata/main.home"
	steps, _ := read(t, replay)
	conformance.WantOutline(t, steps, "message SECOND TURN DONE")
}

func TestSpoiltLogIsAGap(t *testing.T) {
	elsewhere, _ := filepath.Abs(filepath.Join("testdata/main.home", logFile))
	for name, spoil := range map[string]func(path string) error{
		"missing": func(string) error { return nil },
		"link":    func(path string) error { return os.Symlink(elsewhere, path) },
		"folder":  func(path string) error { return os.Mkdir(path, 0o700) },
		"pipe":    func(path string) error { return exec.Command("mkfifo", path).Run() },
		"empty":   func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"thinned": func(path string) error { return os.WriteFile(path, []byte(without(mainLog(t), "read_file")), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			replay := edited(t)
			path := filepath.Join(replay.Turn.Home, logFile)
			must(t, os.Remove(path))
			if err := spoil(path); err != nil {
				t.Skip(err)
			}
			steps, reply := read(t, replay)
			if step := conformance.Find(t, steps, schemas.ReadStep, "alpha"); len(reply.Gaps) == 0 || step.Output != "" {
				t.Errorf("got gaps %q and %+v", reply.Gaps, step)
			}
		})
	}
}

func TestImport(t *testing.T) {
	live := conformance.Recording(t, "main")
	want, wantReply := read(t, live)
	steps, reply := read(t, conformance.Replay{Stdout: mainLog(t)})
	conformance.WantOutline(t, steps, append([]string{"prompt Update the notes."}, conformance.Outline(want)...)...)
	if reply.Usage.Tokens.Total() != 10500 || !slices.Equal(reply.Models, wantReply.Models) ||
		reply.Message != wantReply.Message || len(reply.Gaps) > 0 {
		t.Errorf("the log gave %+v", reply)
	}

	steps, reply = read(t, conformance.Replay{Stdout: live.Stdout + conformance.Recording(t, "resume").Stdout})
	last, command := steps[len(steps)-1], conformance.Find(t, steps, schemas.CommandStep, "exit 3")
	if len(reply.Gaps) != 1 || command.ExitCode != nil || last.Turn != 2 || reply.Usage.Tokens.Total() != 11*1050 {
		t.Errorf("two streams gave %+v, %+v and %+v", reply, command, last)
	}

	delegating := strings.ReplaceAll(mainLog(t), `"name":"glob"`, `"name":"invoke_agent"`)
	_, reply = read(t, conformance.Replay{Stdout: delegating})
	if len(reply.Gaps) != 1 {
		t.Errorf("an unseen sub-agent gave the gaps %q", reply.Gaps)
	}
	_, _, err := conformance.Replay{Stdout: without(mainLog(t), "All done")}.Read(gemini.New())
	conformance.WantFault(t, err, adapter.Transient, "without a result")
}

func TestOtherCLIsAreRefused(t *testing.T) {
	paths, _ := filepath.Glob("../*/testdata/*.jsonl")
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path, "gemini") }) {
		data, err := os.ReadFile(path)
		must(t, err)
		if steps, _, err := (conformance.Replay{Stdout: string(data)}).Read(gemini.New()); err == nil || len(steps) > 0 {
			t.Errorf("%s gave %d steps and the error %v", path, len(steps), err)
		}
	}
}

func TestAPIFaults(t *testing.T) {
	for _, c := range []struct {
		status  int
		message string
		kind    adapter.FaultKind
		text    string
	}{
		{401, "no", adapter.Fatal, "GEMINI_API_KEY"},
		{400, "API key not valid.", adapter.Fatal, "GEMINI_API_KEY"},
		{400, "Thinking level is not supported", adapter.Fatal, "effort"},
		{403, "no", adapter.Fatal, "access was refused"},
		{429, "You exceeded your current quota. Please retry in 20s", adapter.Transient, "HTTP 429"},
		{429, "You have exhausted your daily quota on this model.", adapter.OutOfQuota, "used up"},
		{503, "busy", adapter.Transient, "HTTP 503"},
	} {
		replay := conformance.Recording(t, "error-529")
		replay.Stdout = strings.Replace(replay.Stdout, "Overloaded", c.message, 1)
		replay.ExitCode = c.status % 256
		replay.Turn.Effort = "low"
		_, _, err := replay.Read(gemini.New())
		conformance.WantFault(t, err, c.kind, c.text)
	}

	unknown := conformance.Recording(t, "error-529")
	unknown.ExitCode, unknown.Stderr = 1, "Error when talking to Gemini API ModelNotFoundError: no"
	_, _, err := unknown.Read(gemini.New())
	conformance.WantFault(t, err, adapter.Fatal, "not found")

	expired := edited(t, `"status":"success","stats"`, `"status":"error","stats"`)
	expired.ExitCode = 401 % 256
	_, _, err = expired.Read(gemini.New())
	conformance.WantFault(t, err, adapter.Transient, "ran out during the turn")
}

func TestTimeLimit(t *testing.T) {
	replay := edited(t, `"status":"success","stats"`, `"status":"error","error":{"type":"FatalCancellationError"},"stats"`)
	replay.TimedOut, replay.ExitCode = true, 143
	read(t, replay)
	replay.Stderr = "YOLO mode is enabled.\nAttempt 1 failed with status 503. Retrying with backoff..."
	_, _, err := replay.Read(gemini.New())
	conformance.WantFault(t, err, adapter.Transient, "retrying")
}

func TestServedModel(t *testing.T) {
	for want, pairs := range map[string][]string{
		"gemini-3.8-flash-002": {`"models":{"gemini-3.8-flash"`, `"models":{"gemini-3.8-flash-002"`},
		"gemini-3.8-flash":     {`"models":{`, `"models":{"chores":{"total_tokens":5},`},
	} {
		if _, reply := read(t, edited(t, pairs...)); strings.Join(reply.Models, "+") != want {
			t.Errorf("got %q, want %q", reply.Models, want)
		}
	}
	replay := edited(t, `"models":{`, `"models":{"busy":{},`)
	replay.Turn.Model = "flash"
	read(t, replay)
	for name, kind := range map[string]adapter.FaultKind{"busy": adapter.Transient, "retired": adapter.Fatal} {
		replay.Turn.Model = name
		_, _, err := replay.Read(gemini.New())
		conformance.WantFault(t, err, kind, name)
	}
}

func TestEarlierSubagentDoesNotStandInForThisOne(t *testing.T) {
	replay := edited(t, `"glob"`, `"invoke_agent"`)
	const log = ".gemini/tmp/vault/chats/2b5747a9-77b6-4a2f-b78a-af353087cc00/sub.jsonl"
	for clock, want := range map[string]int{"11:00:00": 1, "11:23:18": 0} {
		put(t, replay.Turn.Home, log, `{"sessionId":"sub","projectHash":"p"}`+"\n"+
			`{"id":"1","type":"user","content":"Look.","timestamp":"2026-12-25T`+clock+`Z"}`)
		if _, reply := read(t, replay); len(reply.Gaps) != want {
			t.Errorf("a sub-agent's log of %s left gaps %q", clock, reply.Gaps)
		}
	}
}

func TestSubagentsServerErrorIsNotTheModels(t *testing.T) {
	replay := edited(t, `"run_shell_command"`, `"invoke_agent"`,
		`<untrusted_context>\nOutput: ok\n`, `Subagent 'generalist' failed. Error: HTTP 500`)
	_, _, err := replay.Read(gemini.New())
	conformance.WantFault(t, err, adapter.Transient, "HTTP 500")
}
