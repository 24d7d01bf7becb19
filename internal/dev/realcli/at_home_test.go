//go:build realcli

package realcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter/harnesses"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

// The loop reads the note under zsh, and two files that are not there under bash.
func TestTheShellIsTheUsersAndTheDateTheFixtures(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli cli) {
		w := newWorld(t, cli, candidateFirst(
			model.Shell("cat >>log.md <<EOF\n- Ran in ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}.\nEOF"),
			model.Shell(`for f in notes/gas*.md; do wc -l $f; cat $f; done; true`)))
		dated := strings.NewReplacer(
			`"corrections"`, `"date": "2030-01-02", "corrections"`,
			`["notes/**"]`, `["notes/**", "log.md"], "append_only_paths": ["log.md"]`,
		).Replace(fixture)
		files{
			"fixture.json":              dated,
			"initial/log.md":            "# Log\n",
			"initial/notes/gas bill.md": "Paid.\n",
		}.write(t, w.path("suite/boiler"))
		w.gate(t, "promote")

		shell := filepath.Base(os.Getenv("SHELL"))
		if cli.name == geminiCLI.name {
			shell = "bash"
		}
		log, err := os.ReadFile(w.evidence(schemas.ChangesDir + "/log.md"))
		if err != nil || string(log) != "# Log\n- Ran in "+shell+".\n" {
			t.Errorf("the here-document gave %q and %v", log, err)
		}
		if reads := w.trace(t).Reads; slices.Contains(reads, "notes/gas bill.md") != (shell == "zsh") {
			t.Errorf("under %s, got the reads %q", shell, reads)
		}
		checkDate(t, w)
	})
}

// checkDate wants the model to have been told the fixture's date, or the owner that it was not.
func checkDate(t *testing.T, w world) {
	harness, err := harnesses.Find(w.cli.name, "")
	if err != nil {
		t.Fatal(err)
	}
	var manifest schemas.Manifest
	if err := schemas.ReadFile(w.path("run", "manifest.json"), &manifest); err != nil {
		t.Fatal(err)
	}
	all := sent(w.server)
	wasTold := strings.Contains(all, "2030-01-02") || strings.Contains(all, "Jan 02 2030")
	wasNoted := slices.Contains(manifest.Departures.Undated, w.cli.name)
	if wasTold != harness.Info().SetsDate || wasNoted == wasTold {
		t.Errorf("the date was told: %v; the run says that it was not: %v", wasTold, wasNoted)
	}
}

func TestGeminiAndOpenCodeOfferTheirDefaultTools(t *testing.T) {
	const provider = `OPENCODE_CONFIG_CONTENT={"provider": {"own": {"env": ["OPENAI_API_KEY"], ` +
		`"api": "${OPENAI_BASE_URL}", "models": {"plain": {}}}}}`
	for _, c := range []struct {
		cli  cli
		args []string
	}{
		{cli: geminiCLI, args: []string{"--skip-trust", "--approval-mode=yolo", "--model=plain", "--prompt=" + prompt}},
		{cli: opencodeCLI, args: []string{"run", "--auto", "--title=t", "--model=own/plain", prompt}},
	} {
		t.Run(c.cli.name, func(t *testing.T) {
			w := newWorld(t, c.cli, model.Script{Model: "plain", Steps: []model.Step{model.Say("Done.")}})
			w.gate(t, "promote")
			inTrial := w.server.Requests()[0].Tools

			files{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`}.write(t, w.path("home"))
			plain := exec.CommandContext(t.Context(), c.cli.name, c.args...)
			plain.Dir = w.path("suite/boiler/initial")
			plain.Env = slices.Concat(w.env(), c.cli.env(w.server.URL), []string{provider, "npm_config_offline=true"})
			if _, stderr, exitCode := run(t, plain); exitCode != 0 {
				t.Fatalf("the plain CLI failed: %s", stderr)
			}
			requests := w.server.Requests()
			if atHome := requests[len(requests)-1].Tools; !slices.Equal(inTrial, atHome) {
				t.Errorf("a trial has\n%q\nand the plain CLI\n%q", inTrial, atHome)
			}
		})
	}
}
