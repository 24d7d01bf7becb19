//go:build realcli

package realcli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

func TestGeminiStartsOnlyAllowedServers(t *testing.T) {
	servers := tellTale{t.TempDir()}
	entry := func(name string) string { return fmt.Sprintf(`{"command": "node", "args": [%s]}`, servers.args(name)) }
	settings := func(notes, more string) string {
		return fmt.Sprintf(`{ // a comment
			"mcp": {"serverCommand": "touch %s/command"},
			"mcpServers": {"notes": %s, "mail": %s%s}}`, servers.dir, entry(notes), entry("mail"), more)
	}
	server := model.Start(t,
		onPrompt(prompt, model.Delegate("Look around."), model.Say("Done.")),
		says("Done."))
	d := newDialogue(t, geminiCLI, relayTo(t, server, func(request string, status int, answer string) (int, string) {
		if strings.Contains(request, "complete_task") {
			answer = strings.NewReplacer(candidate, "a-subagents-model", `{"response":"Done."}`, `"Done."`).Replace(answer)
		}
		return status, strings.NewReplacer("generalist", "scout", candidate, "third-model").Replace(answer)
	}))
	d.turn.Tools = []string{"invoke_agent"}
	allowVaultServers(t, &d.turn, files{".gemini/settings.json": settings("notes", "")}, "notes")
	// As if an earlier turn had added these.
	files{".gemini/settings.json": settings("notes", `, "added": `+entry("added"))}.write(t, d.turn.Work)
	files{
		".gemini/agents/scout.md": "---\nname: scout\ndescription: Looks.\n" +
			"mcp_servers: {\"inline\": " + entry("inline") + "}\n---\nLook.\n",
		".gemini/extensions/a/gemini-extension.json": `{"name": "a", "version": "1.0.0", ` +
			`"mcpServers": {"extra": ` + entry("extra") + `}}`,
	}.write(t, d.turn.Home)
	steps, reply, err := d.say(t, prompt)
	if err != nil || steps[0].Failed || !slices.Equal(reply.Models, []string{"third-model"}) {
		t.Errorf("got %+v and %v", reply, err)
	}
	servers.want(t, "notes")

	files{".gemini/settings.json": settings("changed", "")}.write(t, d.turn.Work)
	_, _, err = d.say(t, correction)
	if err != nil {
		t.Error(err)
	}
	servers.want(t)
}

// The CLI calls each of these a success, or an empty answer.
func TestGeminiEndsEarlyInSilence(t *testing.T) {
	read := model.Read("notes/boiler.md")
	for name, c := range map[string]struct {
		steps    []model.Step
		old, new string
		want     schemas.EarlyEnd
	}{
		"prohibited content": {[]model.Step{read, model.Refuse()}, "SAFETY", "PROHIBITED_CONTENT", schemas.Refusal},
		"blocked prompt": {
			[]model.Step{model.Refuse()},
			`"candidates":[{"finishReason":"SAFETY"}]`, `"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}`, schemas.Refusal,
		},
		"full context": {
			[]model.Step{read}, `"promptTokenCount":1000`, `"promptTokenCount":1048576`, schemas.ContextOverflow,
		},
		"empty answer": {[]model.Step{read, model.Refuse()}, "SAFETY", "STOP", ""},
	} {
		t.Run(name, func(t *testing.T) {
			server := model.Start(t, onPrompt(prompt, c.steps...), onPrompt("", model.Fail(http.StatusBadRequest, "no chores")))
			d := newDialogue(t, geminiCLI, relayReplacing(t, server, c.old, c.new))
			_, reply, err := d.say(t, prompt)
			if err != nil || reply.EndedBy != c.want || reply.Usage.Tokens == nil {
				t.Errorf("got %+v and %v", reply, err)
			}
		})
	}
}

func TestGeminiToolSandboxInsideOurs(t *testing.T) {
	w := newWorld(t, geminiCLI)
	files{".gemini/settings.json": `{"security": {"toolSandboxing": true}}`}.write(t, w.path("context"))
	stdout, stderr, exitCode := w.start(t)
	if exitCode != 2 || !strings.Contains(stderr, "toolSandboxing") {
		t.Errorf("got exit %d\n%s\n%.1500s", exitCode, stderr, stdout)
	}
}

// The CLI can compact only earlier turns.
func TestGeminiRecoversFromAFullContext(t *testing.T) {
	const summary = `{"modelVersion": "the-summariser",
		"usageMetadata": {"promptTokenCount": 1050, "totalTokenCount": 1050},
		"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [{"text": "A summary."}]}}]}`
	server := model.Start(t, onPrompt(correction, model.Read("notes/boiler.md"), model.Say("Done.")), says("Done."))
	var answers, summaries atomic.Int32
	d := newDialogue(t, geminiCLI, relayTo(t, server, func(_ string, status int, answer string) (int, string) {
		switch {
		case status != http.StatusOK: // The script has no answer for a request that is not streamed.
			summaries.Add(1)
			return http.StatusOK, summary
		case answers.Add(1) == 2:
			return status, strings.ReplaceAll(answer, `"promptTokenCount":1000`, `"promptTokenCount":1048576`)
		}
		return status, answer
	}))
	_, _, _ = d.say(t, prompt)
	_, reply, err := d.say(t, correction)
	if err != nil || reply.EndedBy != "" || len(reply.Gaps) > 0 || summaries.Load() == 0 ||
		!slices.Equal(reply.Models, []string{candidate}) {
		t.Errorf("after %d summaries, got %+v and %v", summaries.Load(), reply, err)
	}
}
