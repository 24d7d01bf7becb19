//go:build realcli

package realcli

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

// Each CLI tells the agent that its sub-agent failed, and then ends the turn as a success.
func TestSubagentsFailureIsNotScored(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		tool := map[string]string{"claude": "Agent", "gemini": "invoke_agent", "opencode": "task"}[cli.name]
		if tool == "" {
			t.Skip("its sub-agents are off")
		}
		t.Setenv("HOME", t.TempDir())
		server := model.Start(t,
			onPrompt(prompt, model.Delegate("Look around."), model.Say("Done.")),
			onPrompt("Look around.", model.Fail(402, "out of order")))
		turn, _ := bareTurn(t)
		turn.Model, turn.Tools, turn.Env = candidate, []string{tool}, map[string]string{}
		for _, pair := range cli.env(server.URL) {
			name, value, _ := strings.Cut(pair, "=")
			turn.Env[name] = value
		}
		harness, _ := harnesses.Find(cli.name, "")
		_, reply, err := playTurn(t, harness, turn, nil)
		if !isFault(err, adapter.Transient, "a sub-agent broke off") || reply.Message != "Done." {
			t.Errorf("got %+v and %v", reply, err)
		}
	})
}
