//go:build realcli

package realcli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// dialogue plays the turns of one session without the gate.
type dialogue struct {
	cli  cli
	turn adapter.Turn
	// env is what the user passed on.
	env []string
}

func geminiAndOpenCode(t *testing.T, test func(*testing.T, cli)) {
	for _, cli := range []cli{geminiCLI, opencodeCLI} {
		t.Run(cli.name, func(t *testing.T) { test(t, cli) })
	}
}

func newDialogue(t *testing.T, cli cli, modelURL string) *dialogue {
	t.Setenv("HOME", t.TempDir())
	turn, _ := bareTurn(t)
	turn.Number = 0
	turn.Model = candidate
	turn.Env = map[string]string{}
	for _, pair := range cli.env(modelURL) {
		name, value, _ := strings.Cut(pair, "=")
		turn.Env[name] = value
	}
	return &dialogue{cli: cli, turn: turn}
}

// allowVaultServers adds settings to the vault as the trial finds it, and allows these of their MCP servers.
func allowVaultServers(t *testing.T, turn *adapter.Turn, settings files, names ...string) {
	settings.write(t, turn.Work)
	turn.Reach.MCP = names
	turn.Before = tree.Tree{}
	for name, text := range settings {
		turn.Before[name] = tree.Text(text)
	}
}

func (d *dialogue) say(t *testing.T, text string) ([]schemas.Step, adapter.Reply, error) {
	t.Helper()
	harness, _ := harnesses.Find(d.cli.name, "")
	d.turn.Number++
	d.turn.Prompt = text
	steps, reply, err := playTurn(t, harness, d.turn, d.env)
	if reply.Session != "" {
		d.turn.Session = reply.Session
	}
	if reply.UnknownEvents > 0 {
		t.Errorf("%d events were not understood", reply.UnknownEvents)
	}
	return steps, reply, err
}

// rewrite takes a request and its answer, and gives the status and the answer to send instead.
type rewrite func(request string, status int, answer string) (int, string)

// relayTo stands in front of a scripted server, and lets change alter or replace each answer.
func relayTo(t *testing.T, server *model.Server, change rewrite) string {
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		response, err := http.Post(server.URL+r.URL.RequestURI(), "application/json", bytes.NewReader(request))
		if err != nil {
			t.Error(err)
			return
		}
		defer response.Body.Close()
		original, _ := io.ReadAll(response.Body)
		status, answer := change(string(request), response.StatusCode, string(original))
		w.Header().Set("Content-Type", "application/json")
		if status == http.StatusOK {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(relay.Close)
	return relay.URL
}

// relayReplacing replaces each old text in an answer with the new one after it.
func relayReplacing(t *testing.T, server *model.Server, pairs ...string) string {
	return relayTo(t, server, func(_ string, status int, answer string) (int, string) {
		return status, strings.NewReplacer(pairs...).Replace(answer)
	})
}

func onPrompt(text string, steps ...model.Step) model.Script {
	return model.Script{Prompt: text, Steps: steps}
}

func wantReplies(t *testing.T, reply adapter.Reply, count int) {
	t.Helper()
	if reply.Usage.Tokens == nil || reply.Usage.Tokens.Total() != count*tokensPerReply {
		t.Errorf("got the tokens %+v, want those of %d replies", reply.Usage.Tokens, count)
	}
}

// tellTale makes MCP servers that leave a mark when they start.
type tellTale struct{ dir string }

// args follow "node".
func (s tellTale) args(name string) string {
	mark := fmt.Sprintf("require('fs').writeFileSync(%q, '');", filepath.Join(s.dir, name))
	return fmt.Sprintf(`"-e", %q, %q`, mark+mcpServer, name+"-server")
}

// want checks which servers have started since it was last called.
func (s tellTale) want(t *testing.T, names ...string) {
	t.Helper()
	marks, _ := os.ReadDir(s.dir)
	var started []string
	for _, mark := range marks {
		started = append(started, mark.Name())
		_ = os.Remove(filepath.Join(s.dir, mark.Name()))
	}
	if !slices.Equal(started, names) {
		t.Errorf("the servers %q started, want %q", started, names)
	}
}

func TestGeminiAndOpenCodeHideTheKeyFromTheShell(t *testing.T) {
	geminiAndOpenCode(t, func(t *testing.T, cli cli) {
		server := model.Start(t, onPrompt(prompt, model.Shell("env"), model.Say("Done.")))
		d := newDialogue(t, cli, server.URL)
		d.env = []string{"NOTES_KEY=wanted-key", "NOTES_TOKEN=wanted-token"}
		if cli.name == "gemini" {
			d.env = append(d.env, "GEMINI_CLI_CUSTOM_HEADERS=X-Key:"+dummyKey, "GOOGLE_CLOUD_ACCESS_TOKEN="+dummyKey)
		} else {
			d.env = append(d.env, `OPENCODE_AUTH_CONTENT={"xai": {"type": "api", "key": "`+dummyKey+`"}}`)
		}
		steps, _, err := d.say(t, prompt)
		if err != nil {
			t.Fatal(err)
		}
		seen := steps[0].Output
		if strings.Contains(seen, dummyKey) || !strings.Contains(seen, "=wanted-key") ||
			!strings.Contains(seen, "=wanted-token") {
			t.Errorf("the shell saw\n%s", seen)
		}
		for _, request := range server.Requests() {
			if !strings.Contains(request.Header.Get("Authorization")+request.Header.Get("X-Goog-Api-Key"), dummyKey) {
				t.Error("a request lacked the key")
			}
		}
	})
}

func TestGeminiAndOpenCodeCountWhatABrokenTurnUsed(t *testing.T) {
	geminiAndOpenCode(t, func(t *testing.T, cli cli) {
		read := model.Read("notes/boiler.md")
		server := model.Start(t,
			onPrompt(prompt, read, model.Fail(http.StatusBadRequest, "unsupported parameter")),
			onPrompt(correction, read, model.Shell("sleep 1; kill -9 $PPID")),
			onPrompt("Report once.", model.Fail(http.StatusServiceUnavailable, "busy")),
			onPrompt("Report again.", model.Say("Reported.")))
		d := newDialogue(t, cli, relayReplacing(t, server, candidate, "third-model"))

		_, reply, err := d.say(t, prompt)
		if !isFault(err, adapter.Fatal, "unsupported parameter") {
			t.Errorf("a permanent 400 gave %v", err)
		}
		wantReplies(t, reply, 1)

		_, reply, err = d.say(t, correction)
		if !isFault(err, adapter.Transient, "ends before") || !slices.Equal(reply.Models, []string{"third-model"}) {
			t.Errorf("a killed turn gave %+v and %v", reply, err)
		}
		wantReplies(t, reply, 2)

		d.turn.Closing = true
		_, reply, err = d.say(t, "Report once.")
		if !isFault(err, adapter.Transient, "503") || reply.Usage.Tokens != nil || len(reply.Gaps) > 0 {
			t.Errorf("a failed closing turn gave %+v and %v", reply, err)
		}

		steps, reply, err := d.say(t, "Report again.")
		if err != nil || reply.Message != "Reported." || len(reply.Gaps) > 0 ||
			!slices.Equal(reply.Models, []string{"third-model"}) {
			t.Errorf("the repeated closing turn gave %+v and %v", reply, err)
		}
		wantReplies(t, reply, 1)
		requests := server.Requests()
		resumed := strings.Contains(requests[len(requests)-1].Body, "status: open")
		if !resumed || slices.ContainsFunc(steps, func(step schemas.Step) bool { return step.Tool != "" }) {
			t.Errorf("resumed: %v; got the steps %+v", resumed, steps)
		}
	})
}

func TestGeminiAndOpenCodeEndEarly(t *testing.T) {
	const tooLong = "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576). " +
		"context_length_exceeded"
	overflow := model.Fail(http.StatusBadRequest, tooLong)
	geminiAndOpenCode(t, func(t *testing.T, cli cli) {
		for want, last := range map[schemas.EarlyEnd]model.Step{
			schemas.Refusal:         model.Refuse(),
			schemas.ContextOverflow: overflow,
		} {
			t.Run(string(want), func(t *testing.T) {
				// A sub-agent ends that way, and then the agent does.
				server := model.Start(t,
					onPrompt("<conversation>", overflow), // OpenCode's request to compact it
					onPrompt(prompt, model.Delegate("Look around."), last),
					onPrompt("Look around.", last))
				d := newDialogue(t, cli, server.URL)
				d.turn.Tools = []string{map[string]string{"gemini": "invoke_agent", "opencode": "task"}[cli.name]}
				_, reply, err := d.say(t, prompt)
				if err != nil || reply.EndedBy != want || reply.Usage.Tokens == nil {
					t.Errorf("got %+v and %v", reply, err)
				}
			})
		}
	})
}
