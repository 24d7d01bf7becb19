package modelapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

const key = "dummy-key-0123456789"

// local returns a client of a loopback server.
func local(t testing.TB, api string, handler http.HandlerFunc) *Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("ANTHROPIC_API_KEY", key)
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "")
	t.Setenv("OPENAI_API_KEY", key)
	client, err := New(api, server.URL+"/", time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	client.firstWait = time.Microsecond
	return client
}

func completion(text, finish string) string {
	return `{"object":"chat.completion","model":"m-1",` +
		`"choices":[{"index":0,"message":{"role":"assistant","content":` + strconv.Quote(text) +
		`,"refusal":null},"finish_reason":"` + finish + `"}],` +
		`"usage":{"prompt_tokens":1000,"completion_tokens":200,"total_tokens":1200}}`
}

func anthropicMessage(stop string) string {
	return `{"type":"message","role":"assistant","model":"m-1",` +
		`"content":[{"type":"thinking","thinking":"hm"},` +
		`{"type":"text","text":"he"},{"type":"text","text":"llo"}],` +
		`"stop_reason":"` + stop + `","stop_sequence":null,` +
		`"usage":{"input_tokens":900,"cache_creation_input_tokens":null,` +
		`"cache_read_input_tokens":100,"output_tokens":200}}`
}

func TestWireFormats(t *testing.T) {
	for _, c := range []struct{ api, path, header, value, sent, reply string }{
		{Anthropic, "/v1/messages", "X-Api-Key", key,
			`{"model":"m","system":"rule","messages":[{"role":"user","content":"hi"}],"max_tokens":900,"temperature":0}`,
			anthropicMessage("end_turn")},
		{OpenAI, "/chat/completions", "Authorization", "Bearer " + key,
			`{"model":"m","messages":[{"role":"system","content":"rule"},{"role":"user","content":"hi"}],` +
				`"max_tokens":900,"max_completion_tokens":900,"temperature":0}`,
			completion("hello", "stop")},
	} {
		client := local(t, c.api, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if string(body) != c.sent || r.URL.Path != c.path || r.Header.Get(c.header) != c.value ||
				c.api == Anthropic && r.Header.Get("Anthropic-Version") != "2023-06-01" {
				t.Errorf("%s sent %s to %s with %v", c.api, body, r.URL, r.Header)
			}
			fmt.Fprint(w, c.reply)
		})
		request := Request{Model: "m", System: "rule", Prompt: "hi", MaxTokens: 900, Temperature: new(0.0)}
		reply, err := client.Call(t.Context(), request)
		if err != nil || reply.Text != "hello" || reply.ServedModel != "m-1" || reply.Unfinished != "" ||
			reply.Tokens.Total() != 1200 || reply.CostUSD != nil {
			t.Errorf("%s: %+v, %v", c.api, reply, err)
		}
		client.Prices = map[string]schemas.Price{"m": {Input: 3, Output: 15}}
		if reply, _ := client.Call(t.Context(), request); *reply.CostUSD != 0.006 {
			t.Errorf("%s: cost %v", c.api, *reply.CostUSD)
		}
	}
}

func TestUnfinishedReplies(t *testing.T) {
	for api, replies := range map[string][]string{
		Anthropic: {
			anthropicMessage("max_tokens"), anthropicMessage("model_context_window_exceeded"),
			anthropicMessage("refusal"), anthropicMessage(""),
		},
		OpenAI: {completion("he", "length"), completion("he", "content_filter"), completion("he", "")},
	} {
		for _, body := range replies {
			client := local(t, api, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
			reply, err := client.Call(t.Context(), Request{})
			if err != nil || reply.Unfinished == "" {
				t.Errorf("%s was taken as whole (%v)", body, err)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		api    string
		status int
		body   string
		kind   adapter.FaultKind
		tries  int32
	}{
		{Anthropic, 400, `{"type":"error","error":{"type":"invalid_request_error","message":"max_tokens is too large"}}`,
			adapter.Fatal, 1},
		{Anthropic, 400, `{"type":"error",` +
			`"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`, adapter.OutOfQuota, 1},
		{Anthropic, 402, `{"type":"error","error":{"type":"billing_error","message":"billing"}}`, adapter.OutOfQuota, 1},
		{Anthropic, 404, `{"type":"error","error":{"type":"not_found_error","message":"model: m"}}`, adapter.Fatal, 1},
		{Anthropic, 429, `{"type":"error","error":{"type":"rate_limit_error","message":"slow down"}}`, adapter.Transient, 4},
		{Anthropic, 529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, adapter.Transient, 4},
		{Anthropic, 307, "", adapter.Fatal, 1},
		{Anthropic, 200, completion("the other API", "stop"), adapter.Transient, 1},
		{OpenAI, 401, `{"error":{"message":"Incorrect API key provided: ` + key + `",` +
			`"type":"invalid_request_error","param":null,"code":"invalid_api_key"}}`, adapter.Fatal, 1},
		{OpenAI, 429, `{"error":{"message":"You exceeded your current quota",` +
			`"type":"insufficient_quota","param":null,"code":"insufficient_quota"}}`, adapter.OutOfQuota, 1},
		{OpenAI, 502, "<html>" + key, adapter.Transient, 4},
		{OpenAI, 200, `{"choices":[]}`, adapter.Transient, 1},
		{OpenAI, 200, `{"choices":[{"mess`, adapter.Transient, 1},
	} {
		var tries atomic.Int32
		_, err := local(t, c.api, func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).Call(t.Context(), Request{})
		fault, ok := errors.AsType[*adapter.Fault](err)
		if !ok || fault.Kind != c.kind || tries.Load() != c.tries || strings.Contains(err.Error(), key) {
			t.Errorf("%d %s: %#v after %d tries", c.status, c.body, err, tries.Load())
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Duration{"7": 7 * time.Second, "86400": 24 * time.Hour, "soon": 0, "-1": 0} {
		got, asked := response{header: http.Header{"Retry-After": {header}}}.retryAfter()
		if got != want || asked != (want > 0) {
			t.Errorf("%s waits %s (asked: %v)", header, got, asked)
		}
	}
	for _, status := range []int{429, 503, 529} {
		var tries atomic.Int32
		client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			if tries.Add(1) < 3 {
				w.WriteHeader(status)
			}
			fmt.Fprint(w, completion("at last, "+key, "stop"))
		})
		client.firstWait = time.Hour // Only the header lets this end.
		if reply, err := client.Call(t.Context(), Request{}); reply.Text != "at last, [redacted]" {
			t.Errorf("%+v, %v", reply, err)
		}
	}
}

func TestDroppedConnectionIsRetried(t *testing.T) {
	var tries atomic.Int32
	client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, completion("hello", "stop"))
	})
	if reply, err := client.Call(t.Context(), Request{}); reply.Text != "hello" {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestWaitEndsWithTheContext(t *testing.T) {
	client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	client.firstWait = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := client.Call(ctx, Request{}); err == nil || !strings.HasPrefix(err.Error(), ctx.Err().Error()) {
		t.Errorf("got %v", err)
	}
}

func TestNoCallComesBeforeRetryAfter(t *testing.T) {
	for _, c := range []struct {
		header  string
		retries int
		kind    adapter.FaultKind
	}{{"200", 0, adapter.Transient}, {"86400", 3, adapter.OutOfQuota}} {
		var tries atomic.Int32
		client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			w.Header().Set("Retry-After", c.header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		client.retries = c.retries
		_, err := client.Call(t.Context(), Request{})
		if c.kind == adapter.Transient { // The runner tries such a slot again.
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			_, _ = client.Call(ctx, Request{})
			cancel()
		}
		if fault, ok := errors.AsType[*adapter.Fault](err); !ok || fault.Kind != c.kind || tries.Load() != 1 {
			t.Errorf("Retry-After %s: %#v after %d tries", c.header, err, tries.Load())
		}
	}
}

func TestVerifierIsReadStrictly(t *testing.T) {
	for answer, usable := range map[string]bool{
		`{"1": true, "2": false}`: true, "```json\n{\"2\":false,\"1\":true}\n```\n": true,
		`{"1": "true", "2": false}`: false, `{"1": true}`: false,
		`{"1": true, "2": null}`: false, `{"1": true, "3": false}`: false,
		`{"1": true, "2": false, "3": true}`: false, `{"1": true, "1": true, "2": false}`: false, `{"1": 1, "2": 0}`: false,
		`Sure: {"1": true, "2": false}`: false, `{"1": true, "2": false} I think`: false,
		`[true, false]`: false, "null": false, "": false,
	} {
		client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, completion(answer, "stop")) })
		yes, calls, err := (&Verifier{client, "m", 1}).Verify(t.Context(), Sheet{Questions: []string{"a", "b"}}, 5000)
		if len(calls) != 1 || usable && fmt.Sprint(yes) != "[1 0]" ||
			!usable && (yes != nil || !errors.Is(err, ErrUnscored)) {
			t.Errorf("%q gave %v, %v", answer, yes, err)
		}
	}
}

func TestVotesAndBudget(t *testing.T) {
	var asked atomic.Int32
	verifier := &Verifier{local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, completion(fmt.Sprintf(`{"1": %t}`, asked.Add(1) != 2), "stop"))
	}), "m", 3}
	sheet := Sheet{Questions: []string{"a"}}
	yes, _, err := verifier.Verify(t.Context(), sheet, 5000)
	want := (schemas.Check{Name: "a", Status: schemas.Pass, Votes: 3, Agreed: 2})
	if err != nil || verifier.Label("a", yes[0]) != want {
		t.Errorf("%v, %v", yes, err)
	}
	if _, calls, err := verifier.Verify(t.Context(), sheet, 1500); len(calls) != 1 || !errors.Is(err, ErrUnscored) {
		t.Errorf("a spent budget allowed %d calls (%v)", len(calls), err)
	}
}

func TestVotesThatTheServerDoesNotCountSpendTheBudget(t *testing.T) {
	reply := strings.Replace(completion(`{"1": true`+strings.Repeat(" ", 5000)+"}", "stop"), "usage", "other", 1)
	client := local(t, OpenAI, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	_, calls, err := (&Verifier{client, "m", 3}).Verify(t.Context(), Sheet{Questions: []string{"a"}}, 1500)
	if len(calls) != 1 || !errors.Is(err, ErrUnscored) {
		t.Errorf("a spent budget allowed %d calls (%v)", len(calls), err)
	}
}

// BenchmarkCall times a call with a 10 KB rule and a 4 KB reply, the loopback server's share included.
func BenchmarkCall(b *testing.B) {
	reply := completion(strings.Repeat("word ", 800), "stop")
	client := local(b, OpenAI, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) })
	request := Request{System: strings.Repeat("rule ", 2000), Prompt: "hi"}
	for b.Loop() {
		if _, err := client.Call(b.Context(), request); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAKeyThatCannotBeSentIsRefusedAtOnce(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "first-line\nsecond-line")
	_, err := New(OpenAI, "http://localhost:1", time.Second)
	if err == nil || strings.Contains(err.Error(), "first-line") {
		t.Errorf("got %v", err)
	}
}
