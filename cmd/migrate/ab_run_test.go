package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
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
		server := httptest.NewServer(scriptedAPI(log, env.WorkDir))
		env.Defer(func() { server.Close(); _ = log.Close() })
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

// scriptedAPI is no model. The name asked for picks a behaviour, and a file in dir named after a mishap brings that about.
func scriptedAPI(log io.Writer, dir string) http.HandlerFunc {
	var logging sync.Mutex
	numbered := regexp.MustCompile(`(?m)^(\d+)\. `)
	mishap := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string `json:"model"`
			System   string `json:"system"`
			Messages []struct {
				Content string `json:"content"`
			} `json:"messages"`
		}
		body, _ := io.ReadAll(r.Body)
		logging.Lock()
		fmt.Fprintf(log, "%s\n", body)
		logging.Unlock()
		_ = json.Unmarshal(body, &request)
		prompt, text, stop := request.Messages[len(request.Messages)-1].Content, "BAD", [2]string{"end_turn", "stop"}
		if len(request.Messages) > 1 {
			request.System = request.Messages[0].Content
		}
		if request.Model == "deployment" {
			request.Model = "obedient"
		}
		_, checks, _ := strings.Cut(prompt, "The checks:")
		switch treated := request.System != ""; {
		case mishap("broke"):
			http.Error(w, `{"error":{"message":"no credit","code":"insufficient_quota"}}`, http.StatusTooManyRequests)
			return
		case request.Model == "unknown":
			http.Error(w, `{"error":{"message":"no such model for `+r.Header.Get("X-Api-Key")+`"}}`, http.StatusNotFound)
			return
		case checks != "" && mishap("chatty"):
			text = "It looks fine to me."
		case checks != "":
			var votes []string
			good := strings.Contains(prompt, "GOOD") || request.Model == "kind"
			for _, m := range numbered.FindAllStringSubmatch(checks, -1) {
				votes = append(votes, fmt.Sprintf("%q: %t", m[1], good != strings.Contains(checks, "VIOLATE")))
			}
			text = "{" + strings.Join(votes, ",") + "}"
		case treated && request.Model == "refusing":
			text, stop = "", [2]string{"refusal", "content_filter"}
		case treated && request.Model == "musing":
			text = "<think>I should say GOOD.</think>\nBAD"
		case treated && mishap("truncating"):
			text, stop = "GOOD", [2]string{"max_tokens", "length"}
		case request.Model == "obedient" && treated, request.Model == "contrary" && !treated:
			text = "GOOD " + regexp.MustCompile(`REF-\w+`).FindString(request.System)
		}
		if mishap("swapping") && request.System != "" {
			request.Model += "-next"
		}
		if text = strconv.Quote(text); r.URL.Path == "/v1/messages" {
			fmt.Fprintf(w, `{"content":[{"type":"text","text":%s}],"stop_reason":%q,"usage":{"input_tokens":100,"output_tokens":10}}`, text, stop[0])
		} else {
			fmt.Fprintf(w, `{"model":%q,"choices":[{"message":{"content":%s},"finish_reason":%q}],"usage":{"prompt_tokens":100,"completion_tokens":10}}`, request.Model, text, stop[1])
		}
	}
}

// BenchmarkABCall times whole runs of 200 calls, one at a time, with every trial synced to disk and the reports written.
func BenchmarkABCall(b *testing.B) {
	server := httptest.NewServer(scriptedAPI(io.Discard, b.TempDir()))
	defer server.Close()
	b.Setenv("OPENAI_API_KEY", "")
	for b.Loop() {
		args := []string{"ab", "run", "../../examples/rules", "--harness", "openai", "--base-url", server.URL, "--model", "deaf", "--repeats", "50", "--jobs", "1", "--out", b.TempDir()}
		if status := execute(args, nil, io.Discard, io.Discard); status != int(failed) {
			b.Fatalf("exit status %d", status)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(200*b.N), "ms/call")
}
