package gemini_test

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/gemini"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/schemas"
)

func TestImportedEarlyEnds(t *testing.T) {
	const heading = `{"sessionId":"s","projectHash":"p"}` + "\n" + `{"id":"1","type":"user","content":"Tidy."}` + "\n"
	const start = `{"type":"init","session_id":"s"}` + "\n"
	const answer = "\n" + `{"id":"3","type":"gemini","model":"m","content":"Done."}`
	const (
		refusal = `{"id":"2","type":"info","content":"Response stopped due to prohibited content."}`
		tooLong = `{"id":"2","type":"info","content":"Sending this message (9 tokens) might exceed the context window limit"}`
		full    = `{"id":"2","type":"gemini","model":"m","tokens":{"input":1048577},"toolCalls":[{"id":"c","name":"glob"}]}`
		blocked = `{"type":"error","message":"The model response was blocked due to safety settings."}` + "\n" +
			`{"type":"result","status":"error"}`
		rejected = `{"type":"result","status":"error",` +
			`"error":{"message":"[API Error: it exceeds the maximum number of tokens]"}}`
	)
	for log, want := range map[string]schemas.EarlyEnd{
		heading + refusal:          schemas.Refusal,
		heading + refusal + answer: "",
		heading + tooLong:          schemas.ContextOverflow,
		heading + full:             schemas.ContextOverflow,
		start + blocked:            schemas.Refusal,
		start + rejected:           schemas.ContextOverflow,
	} {
		if _, reply := read(t, conformance.Replay{Stdout: log}); reply.EndedBy != want {
			t.Errorf("got %q, want %q from\n%s", reply.EndedBy, want, log)
		}
	}
}

// The CLI is as silent about a prompt that a hook stopped as about one that did not fit.
func TestPromptThatWasNeverSent(t *testing.T) {
	replay := conformance.Recording(t, "resume").Until(t, `"role":"user"`)
	replay.Stdout += `{"type":"result","status":"success"}`
	replay.Turn.Number, replay.Turn.Home = 2, "testdata/main.home"
	_, _, err := replay.Read(gemini.New())
	conformance.WantFault(t, err, adapter.Transient, "no model answered")

	replay.Turn.Spent.Tokens = &schemas.Tokens{Input: 1 << 20}
	if _, reply := read(t, replay); reply.EndedBy != schemas.ContextOverflow {
		t.Errorf("got %+v", reply)
	}
}

func TestSeatbeltThatDoesNotStart(t *testing.T) {
	replay := conformance.Replay{ExitCode: 71, Stderr: "sandbox-exec: sandbox_apply: Operation not permitted"}
	replay.Turn = adapter.Turn{Number: 1, OwnSandbox: true}
	_, _, err := replay.Read(gemini.New())
	conformance.WantFault(t, err, adapter.Fatal, "sandbox_apply")
}

func TestCommandCannotClaimThatTheSandboxFailed(t *testing.T) {
	replay := conformance.Recording(t, "main")
	replay.Turn.OwnSandbox = true
	replay.Stdout = strings.ReplaceAll(replay.Stdout, `"output":"ok"`, `"output":"sandbox-exec: no"`)
	read(t, replay)
}
