//go:build realcli

package realcli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

const codexConfig = ".codex/config.toml"

// codexServer is the setting of an MCP server that leaves a file called mark in the folder marks when it starts.
func codexServer(name, marks, mark string) string {
	program := `require("fs").writeFileSync(process.argv[1], "");` + mcpServer
	return fmt.Sprintf("[mcp_servers.%q]\ncommand = 'node'\nargs = ['-e', %q, %q]\n",
		name, program, filepath.Join(marks, mark))
}

// codexVisitedServer is a local server that counts its requests.
func codexVisitedServer(t *testing.T) (*httptest.Server, *atomic.Int32) {
	visits := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	t.Cleanup(server.Close)
	return server, visits
}

func codexOutput(steps []schemas.Step) string {
	var all strings.Builder
	for _, step := range steps {
		all.WriteString(step.Output)
	}
	return all.String()
}

func TestCodexStartsOnlyAllowedServers(t *testing.T) {
	turn, _ := bareTurn(t)
	marks := t.TempDir()
	notesApp, visits := codexVisitedServer(t)
	own := "\ufeff" + codexServer("index", marks, "index") + codexServer("other", marks, "other") +
		codexServer("my.notes", marks, "dotted") + codexServer(`my "old" notes`, marks, "spaced") +
		fmt.Sprintf("[mcp_servers.app]\nurl = %q\n", notesApp.URL)
	turn.Before = tree.Tree{codexConfig: tree.Text(own)}
	turn.Reach.MCP = []string{"index", "of-another-vault"}
	files{"shared.toml": own, ".codex/.keep": ""}.write(t, turn.Work)
	if err := os.Symlink("../shared.toml", filepath.Join(turn.Work, codexConfig)); err != nil {
		t.Fatal(err)
	}

	wantStarted := func(when string, want ...string) {
		t.Helper()
		_, reply, err := codexTurn(t, turn, codexDoes(t, model.Shell("sleep 1")))
		if err != nil {
			t.Fatalf("%s: %v", when, err)
		}
		turn.Number, turn.Session = turn.Number+1, reply.Session
		var started []string
		left, _ := os.ReadDir(marks)
		for _, mark := range left {
			started = append(started, mark.Name())
			_ = os.Remove(filepath.Join(marks, mark.Name()))
		}
		if !slices.Equal(started, want) || visits.Load() > 0 {
			t.Errorf("%s: %q started, and the app had %d requests", when, started, visits.Load())
		}
	}
	wantStarted("at first", "index")

	added := codexServer("added", marks, "added") + codexServer("of-another-vault", marks, "borrowed")
	files{codexConfig: own + added}.write(t, turn.Work)
	files{codexConfig: codexServer("home", marks, "home")}.write(t, turn.Home)
	wantStarted("after the agent added some", "index")

	files{codexConfig: codexServer("index", marks, "swapped")}.write(t, turn.Work)
	wantStarted("after the agent swapped the allowed one")

	turn.Closing = true
	files{codexConfig: own + added}.write(t, turn.Work)
	wantStarted("in the closing turn", "index")

	files{codexConfig: own + added + "{"}.write(t, turn.Work)
	wantStarted("in the closing turn, with broken settings")
}

func TestCodexHidesTheKeyFromTheShell(t *testing.T) {
	steps := slices.Concat([]model.Step{model.Shell("env")}, goodWork)
	w := newWorld(t, codexCLI, model.Script{Prompt: prompt, Steps: steps})
	files{codexConfig: "shell_environment_policy.exclude = ['KEPT_OUT']"}.write(t, w.path("context"))
	env := []string{
		"CODEX_API_KEY=" + dummyKey, "OPENAI_API_KEY=" + dummyKey,
		"NOTES_KEY=notes-key", "NOTES_TOKEN=notes-token", "KEPT_OUT=by-the-vault",
	}
	output, exitCode := codexGate(t, w, env, "--env=NOTES_KEY", "--env=NOTES_TOKEN", "--env=KEPT_OUT")
	if exitCode != 0 {
		t.Fatalf("exit %d\n%s", exitCode, output)
	}
	all := sent(w.server)
	for value, want := range map[string]bool{
		dummyKey: false, "notes-key": true, "notes-token": true, "by-the-vault": false,
	} {
		if strings.Contains(all, value) != want {
			t.Errorf("the shell saw %s: %v", value, !want)
		}
	}
}
