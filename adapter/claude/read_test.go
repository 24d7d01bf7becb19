package claude_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/schemas"
)

func TestConformance(t *testing.T) {
	conformance.Suite{Harness: claude.New(), Model: "claude-sonnet-5-6", Approvals: true}.Run(t)
}

func read(t *testing.T, replay conformance.Replay) ([]schemas.Step, adapter.Reply) {
	t.Helper()
	steps, reply, err := replay.Read(claude.New())
	if err != nil || reply.UnknownEvents != 0 {
		t.Fatalf("error %v, with %d unknown events", err, reply.UnknownEvents)
	}
	return steps, reply
}

// edited is a recording with each old text replaced by the new one after it.
func edited(t *testing.T, name string, pairs ...string) conformance.Replay {
	t.Helper()
	replay := conformance.Recording(t, name)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(replay.Stdout, pair[0]) {
			t.Fatalf("%s does not hold %q", name, pair[0])
		}
		replay.Stdout = strings.Replace(replay.Stdout, pair[0], pair[1], 1)
	}
	return replay
}

func TestGuardsAndSubagents(t *testing.T) {
	steps, reply := read(t, conformance.Recording(t, "guards"))
	conformance.WantOutline(t, steps,
		"write hook2.md (blocked)", "write hookjson.md (blocked)", "command echo hook2 (blocked)", // hooks
		"command rm notes/a.md (blocked)", "read notes/a.md", "write locked/x.md (blocked)", // deny rules
		"write .claude/x.md (blocked)", "write .obsidian/x.md", // a missing approval
		"command cd notes (0)", "command cd /usr (0)", "command pwd (0)",
		"read notes/a.md", "command cd notes; exit 3 (3)", "write hook2.md (blocked)", "tool Agent",
		"tool Skill", "message done")
	if reply.Message != "done" || reply.Usage.Tokens.Total() != 18*1050 {
		t.Errorf("got %q and %d tokens, want the sub-agent's tokens but not its message",
			reply.Message, reply.Usage.Tokens.Total())
	}
	for command, want := range map[string]string{"cd notes": conformance.Vault, "cd /usr": "", "pwd": conformance.Vault} {
		step := conformance.Find(t, steps, schemas.CommandStep, command)
		if step.Dir != want || !step.Start.Before(step.End) {
			t.Errorf("%s ran in %q from %v to %v, want %q", command, step.Dir, step.Start, step.End, want)
		}
	}
}

func TestBackgroundCommand(t *testing.T) {
	for notice, want := range map[string]string{
		`\" completed (exit code 0)`:      "command sleep 5 (0)",
		`\" failed with exit code 6`:      "command sleep 5 (6)",
		` # exit code 0\" has been ended`: "command sleep 5",
	} {
		steps, reply := read(t, edited(t, "edge", `\" completed (exit code 0)`, notice))
		conformance.WantOutline(t, []schemas.Step{conformance.Find(t, steps, schemas.CommandStep, "sleep 5")}, want)
		if reply.Message != "SECOND TURN DONE" || reply.Usage.Tokens.Total() != 16*1050 {
			t.Errorf("got %q and %d tokens from two results", reply.Message, reply.Usage.Tokens.Total())
		}
	}
}

func TestOddCalls(t *testing.T) {
	for _, c := range []struct{ old, edit, want string }{
		{`"Exit code 3\nfailing"`, `"<tool_use_error>bad timeout"`, "tool Bash (failed)"},
		{`"Exit code 3\nfailing"`, `"Interrupted"`, "command sh -c 'echo failing >&2; exit 3'"},
		{`{"command":"echo ok"}`, `{"command":"echo ok","path":7}`, "command echo ok (0)"},
		{`{"command":"echo ok"}`, `{"command":["echo"]}`, "tool Bash"},
		{`"content":"ok"`, `"content":"half a character \ud83d"`, "command echo ok (0)"},
		{`,"tool_use_result":{"interrupted":false}`, ``, "command echo ok"},
	} {
		if steps, _ := read(t, edited(t, "main", c.old, c.edit)); !slices.Contains(conformance.Outline(steps), c.want) {
			t.Errorf("with %s: no %q in %q", c.edit, c.want, conformance.Outline(steps))
		}
	}
}

func TestReasoningAndGuessedCost(t *testing.T) {
	_, reply := read(t, edited(t, "main",
		`"thinkingTokens":0`, `"thinkingTokens":200`,
		`"costBasis":"list"`, `"costBasis":"unknown"`))
	if k := reply.Usage.Tokens; k.Output != 300 || *k.Reasoning != 200 || reply.Usage.CostUSD != nil {
		t.Errorf("got %+v at cost %v", k, reply.Usage.CostUSD)
	}
}

func TestChangeOfModelShows(t *testing.T) {
	_, mixed := read(t, edited(t, "main", "claude-sonnet-5-6", "other"))
	if strings.Join(mixed.Models, "+") != "other+claude-sonnet-5-6" {
		t.Errorf("got %q", mixed.Models)
	}
}

func TestFaults(t *testing.T) {
	retrying := conformance.Recording(t, "error-529").Until(t, "api_retry")
	retrying.TimedOut = true
	const init = `"subtype":"init"`
	unconfined, misspelt := edited(t, "main", init, init+`,"sandbox_enabled":false`), edited(t, "main")
	unconfined.Turn.OwnSandbox, misspelt.Turn.Tools = true, []string{"bash"}
	unstarted := edited(t, "main", init, init+`,"mcp_servers":[{"name":"index","status":"failed"}]`)
	unasked := unstarted
	unstarted.Turn.Reach.MCP = []string{"index"}
	for name, c := range map[string]struct {
		replay conformance.Replay
		kind   adapter.FaultKind
		text   string
	}{
		"401":        {edited(t, "error-401"), adapter.Fatal, "claude setup-token"},
		"logged out": {edited(t, "error-401", `,"api_error_status":401`, ""), adapter.Fatal, "ANTHROPIC_API_KEY"},
		"403":        {edited(t, "error-403"), adapter.Fatal, "may use this model"},
		"404":        {edited(t, "error-404"), adapter.Fatal, "check its name"},
		"quota":      {edited(t, "error-quota"), adapter.OutOfQuota, "resets Dec 26"},
		"credit":     {edited(t, "error-403", "authentication_failed", "billing_error"), adapter.OutOfQuota, "add credit"},
		"offline":    {edited(t, "error-offline"), adapter.Transient, "ECONNREFUSED"},
		"retrying":   {retrying, adapter.Transient, "HTTP 529"},
		"flag": {
			conformance.Replay{Stderr: "error: unknown option '--tools'", ExitCode: 1},
			adapter.Fatal, "npm install",
		},
		"no sandbox": {
			conformance.Replay{
				Stdout: `{"type":"result","is_error":true,"startup_failure_reason":"sandbox_required_unavailable"}`,
			},
			adapter.Fatal, "bubblewrap",
		},
		"unconfined": {unconfined, adapter.Fatal, "without the sandbox"},
		"tool":       {misspelt, adapter.Fatal, `"bash"`},
		"MCP":        {unstarted, adapter.Fatal, `"index" did not start`},
		"other MCP":  {unasked, adapter.Fatal, "not allowed"},
		"fallback":   {edited(t, "main", init, `"subtype":"model_fallback"`), adapter.Transient, "another model"},
		"no model":   {edited(t, "resume", `"type":"assistant"`, `"type":"novelty"`), adapter.Transient, "no model answered"},
		"lost call":  {edited(t, "main", `"type":"tool_use"`, `"type":"novelty"`), adapter.Transient, "unseen call"},
		"new shape":  {edited(t, "main", `"content":[`, `"parts":[`), adapter.Transient, "line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := c.replay.Read(claude.New())
			conformance.WantFault(t, err, c.kind, c.text)
		})
	}
}

func TestTimeOutAfterAGoodRetryIsTheModels(t *testing.T) {
	replay := conformance.Recording(t, "error-529").Until(t, "api_retry")
	replay.Stdout += conformance.Recording(t, "main").Until(t, "echo ok").Stdout
	replay.TimedOut = true
	read(t, replay)
}

func TestSessionLog(t *testing.T) {
	imported := func(replay conformance.Replay) conformance.Replay { return conformance.Replay{Stdout: replay.Stdout} }
	want, streamed := read(t, conformance.Recording(t, "main"))
	steps, reply := read(t, imported(conformance.Recording(t, "session")))
	conformance.WantOutline(t, steps, append([]string{"prompt Update the notes."}, conformance.Outline(want)...)...)
	if reply.Session != streamed.Session || reply.Message != streamed.Message ||
		!slices.Equal(reply.Models, streamed.Models) || reply.Gaps != nil ||
		reply.Usage.Tokens.Total() != streamed.Usage.Tokens.Total() || *reply.Usage.CostUSD != *streamed.Usage.CostUSD {
		t.Errorf("the log gave %+v, and the stream %+v", reply, streamed)
	}

	_, reply = read(t, imported(edited(t, "session", `"toolUseResult":{}`, `"toolUseResult":{"agentId":"a1"}`)))
	if len(reply.Gaps) != 1 {
		t.Errorf("a sub-agent that is logged elsewhere left gaps %q", reply.Gaps)
	}
	_, _, err := imported(conformance.Recording(t, "session").Until(t, "cat notes/beta.md")).Read(claude.New())
	conformance.WantFault(t, err, adapter.Transient, "without a result")
}

func TestSummaryIsNoPrompt(t *testing.T) {
	log := conformance.Recording(t, "session").Stdout
	summary := `{"type":"user","isCompactSummary":true,"sessionId":"s","message":{"content":"The diary says"}}` + "\n"
	steps, _ := read(t, conformance.Replay{Stdout: log + summary})
	if last := steps[len(steps)-1]; last.Kind != schemas.LogStep || last.Output != "The diary says" || last.Turn != 1 {
		t.Errorf("a model's summary became %+v", last)
	}
}

func TestToolsBeyondTheUsual(t *testing.T) {
	const echo = `"name":"Bash","input":{"command":"echo ok"}`
	steps, _ := read(t, edited(t, "main", echo,
		`"name":"mcp__notes__open","input":{"filePath":"a.md","paths":["b.md"],"title":"c.md"}`))
	paths := conformance.Find(t, steps, schemas.ToolStep, "mcp__notes__open").Paths
	if !slices.Equal(paths, []string{"a.md", "b.md"}) {
		t.Errorf("a server's tool named %q", paths)
	}
	steps, _ = read(t, edited(t, "main", echo, `"name":"Monitor","input":{"command":"tail -f a.md"}`))
	if step := conformance.Find(t, steps, schemas.CommandStep, "tail -f"); step.ExitCode != nil {
		t.Errorf("a command that is only watched has the exit code %d", *step.ExitCode)
	}
	powerShell := edited(t, "main", echo, `"name":"PowerShell","input":{"command":"gc a.md"}`)
	if _, reply := read(t, powerShell); len(reply.Gaps) != 1 {
		t.Errorf("a command that cannot be followed left gaps %q", reply.Gaps)
	}
}

func TestSubagentThatFailed(t *testing.T) {
	replay := conformance.Recording(t, "main")
	replay.Stdout = `{"type":"assistant","parent_tool_use_id":"toolu_1","error":"server_error",` +
		`"message":{"model":"<synthetic>","content":"API Error: 500"}}` + "\n" + replay.Stdout
	_, _, err := replay.Read(claude.New())
	conformance.WantFault(t, err, adapter.Transient, "500")

	log := edited(t, "session",
		`"name":"Read"`, `"name":"Agent"`,
		`"toolUseResult":{}`, `"toolUseResult":"Error: Agent terminated early"`)
	if _, reply := read(t, conformance.Replay{Stdout: log.Stdout}); len(reply.Gaps) != 1 {
		t.Errorf("its earlier calls are logged elsewhere, but the gaps are %q", reply.Gaps)
	}
}

func BenchmarkRead(b *testing.B) {
	stdout := strings.Replace(conformance.Recording(b, "main").Stdout, "needle one", strings.Repeat("needle ", 150_000), 1)
	b.SetBytes(100 * int64(len(stdout)))
	for b.Loop() {
		var parts []io.Reader
		for range 100 {
			parts = append(parts, strings.NewReader(stdout))
		}
		output := adapter.Output{Stdout: io.MultiReader(parts...)}
		if _, err := claude.New().Read(adapter.Turn{}, output, func(schemas.Step) {}); err != nil {
			b.Fatal(err)
		}
	}
}
