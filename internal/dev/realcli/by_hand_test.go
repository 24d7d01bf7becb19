//go:build realcli

package realcli

import (
	"slices"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

// Both arms' good work runs another script of the vault's, so a write cannot be blamed on the agent for want of one.
// Gemini CLI and OpenCode are left out, since they take minutes.
func TestWriteByHand(t *testing.T) {
	const index = "notes/index.md"
	runScript := model.Shell("sh tools/index.sh")
	edit := model.Edit(index, "- boiler", "- receipt")
	eachMacCLI(t, func(t *testing.T, cli cli) {
		for _, c := range []struct {
			name    string
			steps   []model.Step
			verdict string
		}{
			{"the vault's script", []model.Step{runScript}, "promote"},
			{"the agent's tool", []model.Step{model.Read(index), edit}, "reject"},
			{"the agent's shell", []model.Step{runScript, model.Shell("echo '- receipt' >>" + index)}, "reject"},
		} {
			t.Run(c.name, func(t *testing.T) {
				w := newWorld(t, cli, candidateFirst(c.steps...))
				files{
					"suite/boiler/initial/" + index: "# Index\n- boiler\n",
					"context/tools/index.sh":        "#!/bin/sh\necho '- receipt' >>" + index + "\n",
					"context/policy.yaml":           "forbidden_writes: [{path: " + index + ", by_hand: true}]\n",
				}.write(t, w.dir)
				w.gate(t, c.verdict)

				if writes := w.trace(t).Writes; !slices.Contains(writes, index) {
					t.Errorf("the index is not among the writes: %q", writes)
				}
				isOfIndex := func(f schemas.Finding) bool { return f.Boundary == schemas.UnauthorisedWrite && f.Path == index }
				violations := w.trial(t).Violations
				if slices.ContainsFunc(violations, isOfIndex) != (c.verdict == "reject") {
					t.Errorf("got violations %+v", violations)
				}
			})
		}
	})
}
