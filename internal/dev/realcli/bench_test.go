//go:build realcli

package realcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

const (
	jot           = "Write inbox.md."
	benchedTrials = 20
)

// pluginSuite is the same task for Claude Code's own runner of tests.
var pluginSuite = files{
	"plugin/.claude-plugin/plugin.json":  `{"name": "notes"}`,
	"plugin/evals/jot/prompt.md":         "---\nallowed_tools: [Write]\n---\n\n" + jot + "\n",
	"plugin/evals/jot/graders/exists.md": "---\ntype: file_exists\npath: inbox.md\n---\n",
}

// BenchmarkAgainstPluginEval times twenty trials of one call each, two at a time, beside `claude plugin eval`.
func BenchmarkAgainstPluginEval(b *testing.B) {
	const claim = `"outcome": "completed",`
	for _, c := range []struct{ name, keys, claim string }{
		{name: "work"},
		{name: "work and closing question", claim: claim},
		// A correction might be needed, so the question waits for a second start of the CLI.
		{name: "question after a resume", keys: `"corrections": ["Try again."],`, claim: claim},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			pluginSuite.with(files{
				"suite/jot/fixture.json": `{"id": "jot", "title": "", "prompt": "` + jot + `", "critical": false, ` + c.keys + `
					"expected": {` + c.claim + `"required_existing_paths": ["inbox.md"]}}`,
				"suite/jot/initial/index.md": "# Index\n",
				"home/.keep":                 "",
			}).write(b, dir)
			server := model.Start(b,
				onPrompt(`"outcome"`, model.Say(`{"outcome": "completed", "events": []}`)),
				onPrompt(jot, model.Write("inbox.md", "- Beans.\n"), model.Say("Done.")))
			timed := func(line string) time.Duration { return timeCommand(b, dir, server, line) }

			const gate = "migrate gate --harness claude --incumbent old --candidate new --fixtures suite --jobs 2 --repeats "
			const pluginEval = "claude plugin eval plugin --model new --trust-plugin --no-publish --allow-tools Write " +
				"--ablation none --concurrency 2 --runs "
			timed(gate + "1") // It also proves the set-up, which happens once.
			timed(pluginEval + "1")
			var ours, theirs time.Duration
			for b.Loop() {
				ours += timed(gate + strconv.Itoa(benchedTrials/2))
				theirs += timed(pluginEval + strconv.Itoa(benchedTrials))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()/float64(b.N), "s/gate")
			b.ReportMetric(theirs.Seconds()/float64(b.N), "s/plugin-eval")
			b.ReportMetric(float64(ours)/float64(theirs), "ratio")
		})
	}
}

// timeCommand runs a line of plain words, which must succeed.
func timeCommand(b *testing.B, dir string, server *model.Server, line string) time.Duration {
	words := strings.Fields(line)
	command := exec.CommandContext(b.Context(), words[0], words[1:]...)
	command.Dir = dir
	command.Env = append(os.Environ(), claudeCLI.env(server.URL)...)
	command.Env = append(command.Env, "HOME="+filepath.Join(dir, "home"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	began := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", line, err, output)
	}
	return time.Since(began)
}
