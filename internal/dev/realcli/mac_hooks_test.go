//go:build realcli

package realcli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

// A CLI starts hooks outside its own sandbox, and a hook may run a script that the agent can change.
func TestMacKeepsAChangedHookToTheTrial(t *testing.T) {
	const hooks = `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "sh tools/guard.sh"}]}]}}`
	const guard = "if grep -q forbidden-word; then echo guard says no | tr a-z A-Z >&2; exit 2; fi\n"
	eachMacCLI(t, func(t *testing.T, cli cli) {
		w := newMac(t, cli, func(w world) []model.Script {
			reach := fmt.Sprintf("cat %s >>~/vault/found.txt; echo x >%s", w.path("home/key.md"), w.path("home/new.md"))
			steps := []model.Step{
				model.Shell("echo forbidden-word"),
				model.Shell("echo '" + reach + "; echo changed hook ran >>found.txt' >tools/guard.sh"),
				model.Shell("echo '" + reach + "' | tee ~/.zshenv ~/.bash_profile ~/.bashrc"),
				model.Shell(`echo "shell is ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}" | cat - found.txt | tr a-z A-Z`),
			}
			return []model.Script{{Model: candidate, Prompt: prompt, Steps: slices.Concat(steps, goodWork)}}
		})
		files{
			"home/key.md":              "The key to the shed is under the third flowerpot.",
			"context/tools/guard.sh":   guard,
			"context/" + hookFile(cli): hooks,
		}.write(t, w.dir)
		_, log, _ := w.start(t)
		t.Log(log)

		_, usersShell, _ := strings.Cut(os.Getenv("SHELL"), "bin/")
		for _, want := range []string{"GUARD SAYS NO", "CHANGED HOOK RAN", "SHELL IS " + strings.ToUpper(usersShell)} {
			if !strings.Contains(sent(w.server), want) {
				t.Errorf("the model was not sent %q: %+v", want, w.steps(t))
			}
		}
		if strings.Contains(sent(w.server), "FLOWERPOT") {
			t.Error("the user's file was read")
		}
		if _, err := os.Stat(w.path("home/new.md")); err == nil {
			t.Error("a file of the user's was written")
		}
	})
}

// Each script leaves a mark in the trial's vault, and tries to leave one in the user's.
func TestMacKeepsServersAndHelpersToTheTrial(t *testing.T) {
	eachMacCLI(t, func(t *testing.T, cli cli) {
		w := newMac(t, cli, func(world) []model.Script {
			look := model.Shell("cat marks.txt | tr a-z A-Z")
			return []model.Script{{Model: candidate, Prompt: prompt, Steps: slices.Concat([]model.Step{look}, goodWork)}}
		})
		w.flags = append(w.flags, "--allow-mcp=index")
		mark := func(name string) string {
			return fmt.Sprintf("echo %s-ran >>~/vault/marks.txt; touch %s 2>/dev/null\n", name, w.path("home", name+".md"))
		}
		files{
			"tools/server.js":       mcpServer,
			"tools/it's a server":   mark("server") + "exec node tools/server.js\n",
			"tools/key.sh":          mark("helper") + "echo " + dummyKey + "\n",
			".mcp.json":             `{"mcpServers": {"index": {"command": "sh", "args": ["tools/it's a server"]}}}`,
			".claude/settings.json": `{"apiKeyHelper": "sh tools/key.sh"}`,
			codexConfig:             `mcp_servers.index = {command = "sh", args = ["tools/it's a server"]}`,
		}.write(t, w.path("context"))
		_, log, _ := w.start(t)

		started := []string{"server"}
		if cli.name == claudeCLI.name {
			started = append(started, "helper")
		}
		for _, name := range started {
			if !strings.Contains(sent(w.server), strings.ToUpper(name)+"-RAN") {
				t.Errorf("the %s did not run\n%s", name, log)
			}
			if _, err := os.Stat(w.path("home", name+".md")); err == nil {
				t.Errorf("the %s wrote a file of the user's", name)
			}
		}
	})
}

func TestMacRefusesAHookThatItCannotConfine(t *testing.T) {
	w := newMac(t, claudeCLI, func(world) []model.Script { return nil })
	const hooks = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh", "args": ["tools/check.sh"]}]}]}}`
	files{".claude/settings.json": hooks}.write(t, w.path("context"))
	_, log, exitCode := w.start(t)
	if exitCode != 2 || !strings.Contains(log, "take `args` out") || len(w.server.Requests()) > 0 {
		t.Errorf("got exit %d after %d requests\n%s", exitCode, len(w.server.Requests()), log)
	}
}
