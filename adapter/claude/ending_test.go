package claude_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/schemas"
)

func jsonLines(events ...string) string { return strings.Join(events, "\n") + "\n" }

// failedRequest is what the CLI writes in the model's place.
func failedRequest(text string) string {
	return `{"type":"assistant","error":"invalid_request","api_error_status":400,` +
		`"message":{"model":"<synthetic>","content":"` + text + `"}}`
}

const compactionFailed = "Prompt is too long · automatic compaction failed: "

func TestEarlyEnds(t *testing.T) {
	const answer = `{"type":"assistant","sessionId":"s","message":{"model":"m","content":"Done."}}`
	for event, want := range map[string]schemas.EarlyEnd{
		`{"type":"assistant","message":{"model":"m","stop_reason":"refusal","content":"No."}}`: schemas.Refusal,
		`{"type":"system","subtype":"model_refusal_fallback"}` + "\n" + answer:                 schemas.Refusal,

		failedRequest("API Error: The model has reached its context window limit."): schemas.ContextOverflow,
		failedRequest("Autocompact is thrashing"):                                   schemas.ContextOverflow,
		failedRequest(compactionFailed + "summarization produced empty response"):   schemas.ContextOverflow,
		failedRequest("Prompt is too long") + "\n" + answer:                         "",
	} {
		log := conformance.Recording(t, "session").Stdout + jsonLines(event)
		_, reply := read(t, conformance.Replay{Stdout: log})
		if reply.EndedBy != want {
			t.Errorf("%s ended by %q, want %q", event, reply.EndedBy, want)
		}
	}
}

func TestOutageDuringCompactionIsNoOverflow(t *testing.T) {
	for cause, kind := range map[string]adapter.FaultKind{
		"API Error: 529 overloaded":                      adapter.Transient,
		"Failed to authenticate. API Error: 401 bad key": adapter.Fatal,
	} {
		replay := conformance.Recording(t, "main").Until(t, "echo ok")
		replay.Stdout += jsonLines(failedRequest(compactionFailed + cause))
		_, _, err := replay.Read(claude.New())
		conformance.WantFault(t, err, kind, cause)
	}
}

func TestUsageOfATurnCutShort(t *testing.T) {
	reply := func(id, second, output string) string {
		return `{"type":"assistant","timestamp":"2026-01-01T00:00:0` + second + `Z","message":{"id":"` + id +
			`","model":"m","content":"Hm.","usage":{"input_tokens":100,"output_tokens":` + output + `}}}`
	}
	cost := func(usd string) string { return `{"type":"cost-state","totalCostUSD":` + usd + `}` }
	log := jsonLines(reply("earlier", "1", "10"), cost("1"), reply("a", "2", "10"), reply("a", "2", "10"))
	guessed := `{"type":"cost-state","totalCostUSD":3,"hasUnknownModelCost":true}`
	for ending, wantCost := range map[string]float64{"": 0, cost("3"): 2, guessed: 0} {
		replay := conformance.Replay{TimedOut: true, Stdout: jsonLines(reply("a", "2", "1"), reply("unlogged", "4", "1"))}
		replay.Turn = adapter.Turn{Number: 2, Home: t.TempDir()}
		err := os.CopyFS(filepath.Join(replay.Turn.Home, ".claude/projects/vault"), fstest.MapFS{
			"s.jsonl":                   {Data: []byte(log + ending)},
			"s/subagents/agent-1.jsonl": {Data: []byte(reply("unstreamed", "3", "10"))},
		})
		if err != nil {
			t.Fatal(err)
		}
		_, got := read(t, replay)
		if got.Usage.Tokens.Total() != 110+110+101 {
			t.Errorf("got %+v", got.Usage.Tokens)
		}
		usd := got.Usage.CostUSD
		if (usd == nil) != (wantCost == 0) || usd != nil && *usd != wantCost {
			t.Errorf("after %q got the cost %v, want %v", ending, usd, wantCost)
		}
	}
}

func TestSandboxFailures(t *testing.T) {
	const launcherFailed = `Exit code 1\nsandbox-exec: sandbox_apply: Operation not permitted`
	for name, c := range map[string]struct {
		command, output, tally string
		isFault                bool
	}{
		"launcher":     {"ls", launcherFailed, "", true},
		"CLI":          {"ls", "Sandbox is required but failed to initialize: no bridge", "", true},
		"from a note":  {"cat log.md; false", launcherFailed, "zsh\n", false},
		"own words":    {"echo sandbox-exec: no; false", launcherFailed, "", false},
		"plain denial": {"touch /x", `Exit code 1\ntouch: /x: Operation not permitted`, "", false},
	} {
		replay := conformance.Replay{Stdout: jsonLines(
			`{"type":"assistant","message":{"model":"m","content":[`+
				`{"type":"tool_use","id":"1","name":"Bash","input":{"command":"`+c.command+`"}}]}}`,
			`{"type":"user","message":{"content":[`+
				`{"type":"tool_result","tool_use_id":"1","is_error":true,"content":"`+c.output+`"}]}}`,
			`{"type":"result","result":"I could not."}`,
		)}
		replay.Turn = adapter.Turn{Number: 1, OwnSandbox: true, Home: t.TempDir()}
		err := os.CopyFS(replay.Turn.Home, fstest.MapFS{".cache/shell/starts": {Data: []byte(c.tally)}})
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = replay.Read(claude.New())
		if (err != nil) != c.isFault {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
