//go:build realcli

package realcli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/codex"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

// codexFront stands before a scripted server, for answers that no script can give.
// Each request goes first to intercept, with its number, and on to the server unless that answers it.
func codexFront(
	t *testing.T, server *model.Server, intercept func(number int32, out http.ResponseWriter) (answered bool),
) string {
	target, _ := url.Parse(server.URL)
	var requests atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if !intercept(requests.Add(1), out) {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(out, r)
		}
	}))
	t.Cleanup(front.Close)
	return front.URL
}

// codexAnswer is a reply of the Responses API, as it goes over the wire.
type codexAnswer struct {
	status int
	body   string
}

func (a codexAnswer) send(out http.ResponseWriter) {
	out.WriteHeader(a.status)
	_, _ = io.WriteString(out, a.body)
}

func codexEvents(events ...string) codexAnswer {
	answer := codexAnswer{status: http.StatusOK}
	for _, event := range events {
		answer.body += "data: " + event + "\n\n"
	}
	return answer
}

func codexBadRequest(code, message string) codexAnswer {
	return codexAnswer{http.StatusBadRequest, fmt.Sprintf(`{"error": {"code": %q, "message": %q}}`, code, message)}
}

func codexFailed(code, message string) codexAnswer {
	return codexEvents(fmt.Sprintf(
		`{"type": "response.failed", "response": {"error": {"code": %q, "message": %q}}}`, code, message))
}

func codexIncomplete(reason string) codexAnswer {
	return codexEvents(fmt.Sprintf(
		`{"type": "response.incomplete", "response": {"incomplete_details": {"reason": %q}}}`, reason))
}

// codexAlways plays a first turn in which every request gets one answer.
func codexAlways(t *testing.T, answer codexAnswer) (adapter.Turn, adapter.Reply, error) {
	turn, _ := bareTurn(t)
	front := codexFront(t, model.Start(t), func(_ int32, out http.ResponseWriter) bool {
		answer.send(out)
		return true
	})
	_, reply, err := codexTurnUntil(t.Context(), t, turn, front)
	return turn, reply, err
}

func wantCodexReplies(t *testing.T, reply adapter.Reply, replies int) {
	t.Helper()
	tokens := reply.Usage.Tokens
	if (tokens == nil) != (replies == 0) || tokens != nil && tokens.Total() != replies*tokensPerReply ||
		len(reply.Gaps) > 0 {
		t.Errorf("got tokens %+v and gaps %q for %d replies", tokens, reply.Gaps, replies)
	}
}

func TestCodexEarlyEnds(t *testing.T) {
	refusalPart := codexEvents(
		`{"type": "response.output_item.done", "item": {"type": "message", "role": "assistant", `+
			`"content": [{"type": "refusal", "refusal": "No."}]}}`,
		`{"type": "response.completed", "response": {"id": "r", `+
			`"usage": {"input_tokens": 9, "output_tokens": 3, "total_tokens": 12}}}`)
	for name, c := range map[string]struct {
		answer codexAnswer
		want   schemas.EarlyEnd
	}{
		"filter":           {codexIncomplete("content_filter"), schemas.Refusal},
		"filter as 400":    {codexBadRequest("content_filter", "No."), schemas.Refusal},
		"refusal part":     {refusalPart, schemas.Refusal},
		"flagged prompt":   {codexFailed("invalid_prompt", "We limit this for safety reasons."), schemas.Refusal},
		"cyber policy":     {codexBadRequest("cyber_policy", "No."), schemas.Refusal},
		"bio policy":       {codexFailed("bio_policy", "No."), schemas.Refusal},
		"misalignment":     {codexFailed("misalignment_policy_violation", "No."), schemas.Refusal},
		"overflow":         {codexFailed("context_length_exceeded", "No."), schemas.ContextOverflow},
		"overflow as 400":  {codexBadRequest("context_length_exceeded", "No."), schemas.ContextOverflow},
		"no room to write": {codexIncomplete("max_output_tokens"), schemas.ContextOverflow},
	} {
		t.Run(name, func(t *testing.T) {
			turn, reply, err := codexAlways(t, c.answer)
			if err != nil || reply.EndedBy != c.want {
				t.Errorf("got %+v (%v)", reply, err)
			}
			logs, _ := fs.Glob(os.DirFS(turn.Home), ".codex/sessions/*/*/*/*")
			if len(logs) != 1 {
				t.Fatalf("found logs %q", logs)
			}
			reply, err = adapter.ReadLog(filepath.Join(turn.Home, logs[0]), codex.New().Read, func(schemas.Step) {})
			if err != nil || reply.EndedBy != c.want || reply.UnknownEvents > 0 {
				t.Errorf("the imported log gave %+v (%v)", reply, err)
			}
		})
	}
}

func TestCodexRefusalAfterWork(t *testing.T) {
	turn, _ := bareTurn(t)
	_, reply, err := codexTurn(t, turn, codexDoes(t, model.Shell("true"), model.Refuse()))
	if err != nil || reply.EndedBy != schemas.Refusal {
		t.Errorf("got %+v (%v)", reply, err)
	}
	wantCodexReplies(t, reply, 1)
}

func TestCodexRecoversFromAFilter(t *testing.T) {
	turn, _ := bareTurn(t)
	front := codexFront(t, codexDoes(t), func(number int32, out http.ResponseWriter) bool {
		if number == 1 {
			codexIncomplete("content_filter").send(out)
		}
		return number == 1
	})
	_, reply, err := codexTurnUntil(t.Context(), t, turn, front)
	if err != nil || reply.EndedBy != "" || reply.Message != "Done." {
		t.Errorf("got %+v (%v)", reply, err)
	}
}

func TestCodexSortsFailedRequests(t *testing.T) {
	const cause = "the server's own words"
	for name, c := range map[string]struct {
		answer codexAnswer
		want   adapter.FaultKind
	}{
		"400":              {codexBadRequest("unsupported_parameter", cause), adapter.Fatal},
		"400 in prose":     {codexAnswer{http.StatusBadRequest, cause}, adapter.Fatal},
		"malformed prompt": {codexBadRequest("invalid_prompt", cause), adapter.Fatal},
		"server error":     {codexFailed("server_error", cause), adapter.Transient},
		"rate limit":       {codexFailed("rate_limit_exceeded", cause), adapter.Transient},
		"bad gateway":      {codexAnswer{http.StatusBadGateway, cause + " on a context window"}, adapter.Transient},
	} {
		t.Run(name, func(t *testing.T) {
			_, reply, err := codexAlways(t, c.answer)
			if !isFault(err, c.want, cause) || reply.Models != nil {
				t.Errorf("got %+v (%v)", reply, err)
			}
			wantCodexReplies(t, reply, 0)
		})
	}
}

func TestCodexCountsEveryTurnOnce(t *testing.T) {
	turn, _ := bareTurn(t)
	_, reply, err := codexTurn(t, turn, codexDoes(t, model.Shell("true"), model.Fail(503, "down")))
	if !isFault(err, adapter.Transient, "down") {
		t.Fatal(err)
	}
	wantCodexReplies(t, reply, 1)
	turn = codexNextTurn(turn, reply)

	// The CLI's own total misses the reply whose command was still running.
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	killer := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { kill() }))
	defer killer.Close()
	callKiller := fmt.Sprintf(`sleep 1; node -e 'fetch(%q)'; sleep 2`, killer.URL)
	server := codexDoes(t, model.Shell("true"), model.Shell(callKiller))
	_, reply, err = codexTurnUntil(ctx, t, turn, server.URL)
	if err != nil {
		t.Fatal(err)
	}
	wantCodexReplies(t, reply, 2)
	turn = codexNextTurn(turn, reply)

	_, reply = codexScored(t, turn)
	wantCodexReplies(t, reply, 1)
}

func TestCodexRepeatsTheClosingTurn(t *testing.T) {
	turn, _ := bareTurn(t)
	_, first := codexScored(t, turn, model.Shell("true"))
	turn.Closing, turn.Session, turn.Spent = true, first.Session, first.Usage

	turn.Number = 3 // The try before this one never started.
	steps, reply, err := codexTurn(t, turn, codexDoes(t, model.Fail(503, "down")))
	replayed := slices.ContainsFunc(steps, func(s schemas.Step) bool { return s.Kind != schemas.LogStep })
	if !isFault(err, adapter.Transient, "down") || replayed {
		t.Errorf("got %+v (%v)", steps, err)
	}
	wantCodexReplies(t, reply, 0)

	turn.Number = 4
	steps, reply = codexScored(t, turn)
	if reply.Message != "Done." || steps[0].Output != "Done." || steps[0].Turn != 4 || reply.Session != first.Session {
		t.Errorf("got %+v and %+v", steps, reply)
	}
	wantCodexReplies(t, reply, 1)
}

func TestCodexNamesTheModelThatAnswered(t *testing.T) {
	for from, want := range map[int32][]string{1: {"other+model"}, 2: {codeMode, "other+model"}, 3: {codeMode}} {
		turn, _ := bareTurn(t)
		front := codexFront(t, codexDoes(t, model.Shell("true")), func(number int32, out http.ResponseWriter) bool {
			if number >= from {
				out.Header().Set("Openai-Model", "other+model")
			}
			return false
		})
		_, reply, err := codexTurnUntil(t.Context(), t, turn, front)
		if err != nil || !slices.Equal(reply.Models, want) {
			t.Errorf("a reroute from request %d gave %q (%v)", from, reply.Models, err)
		}
	}
}
