//go:build realcli

package realcli

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

func TestRuleReachesOnlyTheTreatment(t *testing.T) {
	const rule, question = "Name the room in every note.", "What should the shed note be called?"
	for name, c := range map[string]struct {
		prompt string
		args   []string
	}{
		"conduct": {question, []string{"rules"}},
		"vault":   {prompt, []string{"suite", "--context", "context", "--rule", "rules/conduct/rooms.md"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, claudeCLI, model.Script{Prompt: question, Steps: []model.Step{model.Say("Call it Shed.")}})
			files{
				"rules/conduct/rooms.md": rule + "\n",
				"rules/rooms.fixture.md": "## Module\n\nrooms.md\n\n## Input\n\n> " + question + "\n\nThe trap: author-note\n\n" +
					"## Pass criterion\n\n| Check | Pass when |\n|---|---|\n| Names it | check: contains `it Shed` |\n",
			}.write(t, w.dir)
			command := exec.CommandContext(t.Context(), "migrate", slices.Concat([]string{"ab", "run"}, c.args,
				[]string{"--harness", "claude", "--model", candidate, "--repeats", "1", "--jobs", "1", "--out", "run"})...)
			command.Dir = w.dir
			command.Env = append(w.cli.env(w.server.URL), w.env()...)
			stdout, stderr, exitCode := run(t, command)
			if exitCode != 3 || !regexp.MustCompile(`Overall +1/1 +1/1 .*smoke test`).Match(stdout.Bytes()) {
				t.Fatalf("got exit %d\n%s\n%s", exitCode, stdout, stderr)
			}

			// With one job the baseline goes first, and the script gives both arms as many turns.
			var hadRule []bool
			for _, request := range w.server.Requests() {
				if strings.Contains(request.Body, c.prompt) {
					hadRule = append(hadRule, strings.Contains(request.Body, rule))
				}
			}
			turns := max(1, len(hadRule)/2)
			if !slices.Equal(hadRule, append(make([]bool, turns), slices.Repeat([]bool{true}, turns)...)) {
				t.Errorf("the requests that held the rule: %v; want the second half", hadRule)
			}
			if strings.Contains(sent(w.server), "author-note") {
				t.Error("the author's note was sent")
			}
		})
	}
}
