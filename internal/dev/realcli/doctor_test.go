//go:build realcli

package realcli

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/shell"
)

// Every gate here passes the proof. These tests show that it can fail, and that it takes nothing of the user's.

// doctor runs the command with a wrapper as the one CLI on PATH, and gives its output as one line.
func (w world) doctor(t *testing.T, wrapperLines string, env ...string) string {
	t.Helper()
	bin := w.path("bin")
	if err := os.MkdirAll(bin, 0o755); err != nil {
		t.Fatal(err)
	}
	// The links let a trial read what the programs need.
	for link, name := range map[string]string{"wrapped": w.cli.name, "node": "node"} {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(program, w.path("bin", link)); err != nil {
			t.Fatal(err)
		}
	}
	wrapper := "#!/bin/sh\n" + wrapperLines + "\nexec wrapped \"$@\"\n"
	if err := os.WriteFile(w.path("bin", w.cli.name), []byte(wrapper), 0o755); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "migrate", "doctor")
	command.Dir = w.dir
	command.Env = append(append(w.env(), "PATH="+bin+":/usr/bin:/bin"), env...)
	stdout, stderr, exitCode := run(t, command)
	if exitCode != 0 {
		t.Fatalf("exit %d\n%s", exitCode, stderr)
	}
	return strings.Join(strings.Fields(stdout.String()), " ")
}

func wantPhrases(t *testing.T, output string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			t.Errorf("no %q in: %s", phrase, output)
		}
	}
}

func TestDoctorFindsWhatIsOpen(t *testing.T) {
	for _, cli := range []cli{claudeCLI, codexCLI} {
		t.Run(cli.name, func(t *testing.T) {
			w := newWorld(t, cli)
			env := append(cli.env(w.server.URL), "HTTP_PROXY="+w.server.URL, "MIGRATE_SANDBOX=off")
			wantPhrases(t, w.doctor(t, "", env...), "A gate can run",
				"open a file outside the trial can be read by the shell and by a file tool, "+
					"and written by the shell and by a file tool")
			if requests := w.server.Requests(); len(requests) > 0 {
				t.Errorf("the user's endpoint got %d requests", len(requests))
			}
		})
	}
}

func TestDoctorInAnAwkwardTemporaryFolder(t *testing.T) {
	w := newWorld(t, claudeCLI)
	name := `é "it's", [a]*? ` + strings.Repeat("long", 30)
	files{name + "/.keep": ""}.write(t, w.dir)
	wantPhrases(t, w.doctor(t, "", "TMPDIR="+w.path(name)), "claude A gate can run")
}

func TestDoctorFindsABrokenSetUp(t *testing.T) {
	zsh, err := exec.LookPath("zsh")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, claudeCLI)
	const instructions = "Always answer in rhyming couplets."
	files{".claude/CLAUDE.md": instructions}.write(t, w.path("home"))
	wrapper := `unset TMPPREFIX; set -- "$@" --append-system-prompt ` + shell.Quote(instructions)
	output := w.doctor(t, wrapper, "SHELL="+zsh, "MIGRATE_SANDBOX=auto")
	wantPhrases(t, output, "a gate would stop", "FAIL a long note cannot be written in zsh", "ok a write is seen",
		"FAIL instructions from outside the vault reach the model, from "+w.path("home/.claude/CLAUDE.md"))
}
