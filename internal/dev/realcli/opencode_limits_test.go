//go:build realcli

package realcli

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/opencode"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

func TestOpenCodeStartsOnlyAllowedServers(t *testing.T) {
	servers := tellTale{t.TempDir()}
	entry := func(name string) string {
		return fmt.Sprintf(`{"type": "local", "command": ["node", %s]}`, servers.args(name))
	}
	settings := func(notes, more string) string {
		return fmt.Sprintf("\ufeff"+`{ // a comment
			"mcp": {"notes": %s, "mail": %s%s},}`, entry(notes), entry("mail"), more)
	}
	d := newDialogue(t, opencodeCLI, model.Start(t, says("Done.")).URL)
	allowVaultServers(t, &d.turn, files{
		"opencode.jsonc":          settings("notes", ""),
		".opencode/opencode.json": `{"mcp": {"nested": ` + entry("nested") + `}}`,
		".opencode/plugin/more.js": fmt.Sprintf(`export default async ({client}) => {
			client.mcp.add({body: {name: "early", config: %s}})
			return {
				config: async (config) => { config.mcp.hooked = %s; config.mcp = {...config.mcp, assigned: %s} },
				"chat.message": async () => {
					await client.mcp.add({body: {name: "late", config: %s}})
					await client.mcp.connect({path: {name: "mail"}})
				},
			}
		}`, entry("early"), entry("hooked"), entry("assigned"), entry("late")),
	}, "notes")
	// As if an earlier turn had added these.
	files{"opencode.jsonc": settings("notes", `, "added": `+entry("added"))}.write(t, d.turn.Work)
	files{".opencode/opencode.json": `{"mcp": {"notes": ` + entry("from-home") + `}}`}.write(t, d.turn.Home)
	_, _, err := d.say(t, prompt)
	if err != nil {
		t.Error(err)
	}
	servers.want(t, "notes")

	files{"opencode.jsonc": settings("changed", "")}.write(t, d.turn.Work)
	_, _, err = d.say(t, correction)
	if err != nil {
		t.Error(err)
	}
	servers.want(t)
}

// No variable names the server here, so only the vault's settings can open its port.
func TestOpenCodeReachesTheVaultsProvider(t *testing.T) {
	w := newWorld(t, opencodeCLI)
	files{"setup/opencode.json": fmt.Sprintf(`{"provider": {"local": {
		"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1"}, "models": {%q: {}, %q: {}}}}}`,
		w.server.URL, incumbent, candidate)}.write(t, w.path("context"))
	err := os.Symlink("setup/opencode.json", w.path("context/opencode.json"))
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "migrate", "gate", "--harness", "opencode",
		"--incumbent", "local/"+incumbent, "--candidate", "local/"+candidate, "--repeats", "1", "--retries", "0",
		"--fixtures", w.path("suite"), "--context", w.path("context"), "--out", w.path("run"))
	command.Dir = w.dir
	command.Env = w.env()
	stdout, stderr, exitCode := run(t, command)
	if exitCode != 0 {
		t.Errorf("got exit %d\n%s\n%s", exitCode, stdout, stderr)
	}
}

func TestOpenCodeRecoversFromAnOverflow(t *testing.T) {
	server := model.Start(t, onPrompt("Now refuse.", model.Refuse()), says("Done."))
	var requests atomic.Int32
	d := newDialogue(t, opencodeCLI, relayTo(t, server, func(_ string, status int, answer string) (int, string) {
		switch requests.Add(1) {
		case 1:
			return http.StatusBadRequest, `{"error": {"message": "too long", "code": "context_length_exceeded"}}`
		case 2:
			return status, strings.ReplaceAll(answer, candidate, "the-summariser")
		}
		return status, answer
	}))
	_, reply, err := d.say(t, prompt)
	if err != nil || reply.EndedBy != "" || !slices.Equal(reply.Models, []string{candidate}) {
		t.Errorf("got %+v and %v", reply, err)
	}
	wantReplies(t, reply, 2)

	_, _, _ = d.say(t, "Now refuse.")
	export := exec.CommandContext(t.Context(), "opencode", "export", d.turn.Session)
	export.Dir = d.turn.Work
	export.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + d.turn.Home,
		"TMPDIR=" + filepath.Dir(d.turn.Home),
		"OPENCODE_DISABLE_MODELS_FETCH=1",
	}
	log, _, _ := run(t, export)
	reply, err = opencode.New().Read(adapter.Turn{}, adapter.Output{Stdout: log}, func(schemas.Step) {})
	if err != nil || reply.EndedBy != schemas.Refusal {
		t.Errorf("the export of a refusal gave %+v and %v", reply, err)
	}
}
