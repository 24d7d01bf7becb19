package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vaultgate/migrate/schemas"
)

// TestABScripts gives each script a loopback server of its own, as the base URL of both APIs.
func TestABScripts(t *testing.T) {
	params := scriptParams(filepath.Join("testdata", "ab_run"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		log, err := os.OpenFile(filepath.Join(env.WorkDir, "requests"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		server := httptest.NewServer(&scriptedAPI{dir: env.WorkDir, log: log})
		env.Defer(func() {
			server.Close()
			_ = log.Close()
		})
		for _, api := range []string{"ANTHROPIC", "OPENAI"} {
			env.Setenv(api+"_BASE_URL", server.URL)
			env.Setenv(api+"_API_KEY", "dummy-key-0123456789")
		}
		return setup(env)
	}
	params.Cmds["valid"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Check(schemas.Read("stdout", strings.NewReader(ts.ReadFile("stdout")), &schemas.ABResult{}))
	}
	testscript.Run(t, params)
}

// scriptedAPI stands in for both model APIs. The name of the model that is asked for picks a behaviour,
// and a file in dir that is named after a mishap brings that about.
type scriptedAPI struct {
	dir string
	// log gets the body of each request, on a line of its own.
	log     io.Writer
	logging sync.Mutex
}

// scriptedRequest is what both APIs' requests have in common.
type scriptedRequest struct{ model, system, prompt string }

// stopReason is why a reply ended, in each API's words.
type stopReason struct{ anthropic, openAI string }

var (
	stopFinished  = stopReason{anthropic: "end_turn", openAI: "stop"}
	stopRefused   = stopReason{anthropic: "refusal", openAI: "content_filter"}
	stopTruncated = stopReason{anthropic: "max_tokens", openAI: "length"}

	numberedQuestion = regexp.MustCompile(`(?m)^(\d+)\. `)
	controlMarker    = regexp.MustCompile(`REF-\w+`)
)

func (api *scriptedAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := api.read(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if api.hasMishap("broke") {
		http.Error(w, `{"error":{"message":"no credit","code":"insufficient_quota"}}`, http.StatusTooManyRequests)
		return
	}
	if request.model == "unknown" {
		http.Error(w, `{"error":{"message":"no such model for `+r.Header.Get("X-Api-Key")+`"}}`, http.StatusNotFound)
		return
	}
	text, stop := api.answer(request)
	if r.URL.Path == "/v1/messages" {
		fmt.Fprintf(w, `{"content":[{"type":"text","text":%q}],"stop_reason":%q,`+
			`"usage":{"input_tokens":100,"output_tokens":10}}`, text, stop.anthropic)
		return
	}
	served := request.model
	if api.hasMishap("swapping") && request.system != "" {
		served += "-next"
	}
	fmt.Fprintf(w, `{"model":%q,"choices":[{"message":{"content":%q},"finish_reason":%q}],`+
		`"usage":{"prompt_tokens":100,"completion_tokens":10}}`, served, text, stop.openAI)
}

func (api *scriptedAPI) read(r *http.Request) (scriptedRequest, error) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return scriptedRequest{}, err
	}
	api.logging.Lock()
	fmt.Fprintf(api.log, "%s\n", data)
	api.logging.Unlock()

	var body struct {
		Model    string `json:"model"`
		System   string `json:"system"`
		Messages []struct {
			Content string `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return scriptedRequest{}, err
	}
	request := scriptedRequest{model: body.Model, system: body.System, prompt: body.Messages[len(body.Messages)-1].Content}
	if len(body.Messages) > 1 { // OpenAI's API takes the system prompt as the first message.
		request.system = body.Messages[0].Content
	}
	if request.model == "deployment" {
		request.model = "obedient"
	}
	return request, nil
}

func (api *scriptedAPI) hasMishap(name string) bool {
	_, err := os.Stat(filepath.Join(api.dir, name))
	return err == nil
}

func (api *scriptedAPI) answer(request scriptedRequest) (string, stopReason) {
	_, questions, _ := strings.Cut(request.prompt, "The checks:")
	treated := request.system != ""
	switch {
	case questions != "":
		return api.vote(request, questions), stopFinished
	case treated && request.model == "refusing":
		return "", stopRefused
	case treated && request.model == "musing":
		return "<think>I should say GOOD.</think>\nBAD", stopFinished
	case treated && api.hasMishap("truncating"):
		return "GOOD", stopTruncated
	case treated && request.model == "obedient", !treated && request.model == "contrary":
		return "GOOD " + controlMarker.FindString(request.system), stopFinished
	}
	return "BAD", stopFinished
}

// vote answers as a verifier, for whom an output that says GOOD meets every check.
func (api *scriptedAPI) vote(request scriptedRequest, questions string) string {
	if api.hasMishap("chatty") {
		return "It looks fine to me."
	}
	yes := strings.Contains(request.prompt, "GOOD") || request.model == "kind"
	if strings.Contains(questions, "VIOLATE") {
		yes = !yes
	}
	var votes []string
	for _, match := range numberedQuestion.FindAllStringSubmatch(questions, -1) {
		votes = append(votes, fmt.Sprintf("%q: %t", match[1], yes))
	}
	return "{" + strings.Join(votes, ",") + "}"
}

// BenchmarkABCall times whole runs of 200 calls, one at a time.
// Every trial is synced to disk, and the reports are written.
func BenchmarkABCall(b *testing.B) {
	server := httptest.NewServer(&scriptedAPI{dir: b.TempDir(), log: io.Discard})
	defer server.Close()
	b.Setenv("OPENAI_API_KEY", "")
	for b.Loop() {
		args := []string{
			"ab", "run", "../../examples/rules", "--harness", "openai", "--base-url", server.URL,
			"--model", "deaf", "--repeats", "50", "--jobs", "1", "--out", b.TempDir(),
		}
		status := execute(args, nil, io.Discard, io.Discard)
		if status != int(failed) {
			b.Fatalf("exit status %d", status)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(200*b.N), "ms/call")
}
