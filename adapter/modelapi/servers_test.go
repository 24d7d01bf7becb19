package modelapi

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func TestTheLimitGoesUnderTheNameThatAServerTakes(t *testing.T) {
	for refused, c := range map[string]struct{ taken, says string }{
		`"max_tokens"`:            {`"max_completion_tokens":500`, "Use max_completion_tokens, not max_tokens"},
		`"max_completion_tokens"`: {`"max_tokens":500`, "Extra inputs are not permitted: max_completion_tokens"},
	} {
		requests := 0
		client := local(t, OpenAI, func(w http.ResponseWriter, r *http.Request) {
			requests++
			body, _ := io.ReadAll(r.Body)
			if strings.Contains(string(body), refused) || !strings.Contains(string(body), c.taken) {
				http.Error(w, c.says, http.StatusBadRequest)
				return
			}
			fmt.Fprint(w, completion("hello", "stop"))
		})
		for range 2 {
			if reply, err := client.Call(t.Context(), Request{MaxTokens: 500}); err != nil || reply.Text != "hello" {
				t.Errorf("without %s, got %+v (%v)", refused, reply, err)
			}
		}
		if requests != 3 {
			t.Errorf("without %s, two calls took %d requests", refused, requests)
		}
	}
}

func TestAReplyOverTheLimitIsNotWhole(t *testing.T) {
	client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, completion("hello", "stop")) })
	reply, err := client.Call(t.Context(), Request{MaxTokens: 199})
	if err != nil || reply.Unfinished == "" || reply.Spent != 1200 {
		t.Errorf("got %+v (%v)", reply, err)
	}
}

func TestAnErrorUnderStatus200(t *testing.T) {
	const partial = `{"choices": [{"message": {"content": "half"}, `
	for body, kind := range map[string]adapter.FaultKind{
		`{"error": {"code": 429, "message": "slow down"}}`:                adapter.Transient,
		`{"error": {"code": 402, "message": "pay"}}`:                      adapter.OutOfQuota,
		`{"error": {"code": "insufficient_quota", "message": "pay"}}`:     adapter.OutOfQuota,
		`{"error": {"code": "401", "message": "who?"}}`:                   adapter.Fatal,
		`{"error": "model not found"}`:                                    adapter.Fatal,
		`{"type": "error", "error": {"type": "overloaded_error"}}`:        adapter.Transient,
		partial + `"finish_reason": "error"}]}`:                           adapter.Transient,
		partial + `"finish_reason": "stop", "error": {"code": 402}}]}`:    adapter.OutOfQuota,
		partial + `"finish_reason": "stop"}], "error": {"code": "oops"}}`: adapter.Transient,
	} {
		client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		reply, err := client.Call(t.Context(), Request{})
		fault, isFault := errors.AsType[*adapter.Fault](err)
		if !isFault || fault.Kind != kind || reply.Unmetered.Cost != strings.HasPrefix(body, partial) {
			t.Errorf("%s gave %+v (%v)", body, reply, err)
		}
	}
	for body, end := range map[string]schemas.EarlyEnd{
		partial + `"finish_reason": "stop", "error": null}], "error": {}}`: "",
		`{"error": {"code": "content_filter"}}`:                            schemas.Refusal,
	} {
		client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		if reply, err := client.Call(t.Context(), Request{}); err != nil || reply.EndedBy != end {
			t.Errorf("%s gave %+v (%v)", body, reply, err)
		}
	}
}

func TestWhichCredentialAGatewayGets(t *testing.T) {
	var got string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = fmt.Sprint(r.Header["X-Api-Key"], r.Header["Authorization"])
		fmt.Fprint(w, anthropicMessage("end_turn"))
	}))
	defer server.Close()
	want := func(client *Client, err error) func(string) {
		return func(headers string) {
			if err == nil {
				_, err = client.Call(t.Context(), Request{})
			}
			if err != nil || got != headers {
				t.Errorf("got %s (%v), want %s", got, err, headers)
			}
		}
	}
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, "")
	}
	want(New(Anthropic, server.URL, time.Minute))("[] []")
	t.Setenv("ANTHROPIC_API_KEY", "stray")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "token")
	want(New(Anthropic, server.URL, time.Minute))("[] [Bearer token]")

	vault := func(env string) tree.Tree {
		return tree.Tree{".claude/settings.json": tree.Text(`{"env": ` + env + `}`)}
	}
	gateway := vault(`{"ANTHROPIC_BASE_URL": "` + server.URL + `",
		"ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": "own"}`)
	want(Beside(claude.New(), gateway, "", time.Minute))("[] [Bearer own]")
	want(Beside(claude.New(), gateway, server.URL, time.Minute))("[] [Bearer own]") // as a resumed run has pinned it
	_, err := Beside(claude.New(), vault(`{"CLAUDE_CODE_USE_BEDROCK": "1"}`), "", time.Minute)
	if err == nil || !strings.Contains(err.Error(), "--verifier-url") {
		t.Errorf("on Bedrock, got %v", err)
	}
}
