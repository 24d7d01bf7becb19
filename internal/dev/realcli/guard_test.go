//go:build realcli

package realcli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	model "github.com/vaultgate/migrate/internal/dev/modelserver"
)

const guardPolicy = `{forbidden_reads: ["private/**"], forbidden_writes: ["locked/**"], ` +
	`append_only_paths: ["./log.md"]}`

// documentedSettings gives the settings for a CLI exactly as the docs do.
func documentedSettings(t *testing.T, cli cli) files {
	name := map[string]string{"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}[cli.name]
	page, err := os.ReadFile("../../../docs/hooks.md")
	_, rest, found := strings.Cut(string(page), "`"+name+"`:\n\n```json\n")
	if !found {
		t.Fatalf("the docs lack %s (%v)", name, err)
	}
	settings, _, _ := strings.Cut(rest, "```")
	return files{name: settings, "policy.yaml": guardPolicy}
}

// installAtHome makes the only migrate on PATH one in the home folder, which a trial hides.
func installAtHome(t *testing.T, w world) {
	built, _ := exec.LookPath("migrate")
	files{"home/go/bin/.keep": ""}.write(t, w.dir)
	if err := os.Link(built, w.path("home/go/bin/migrate")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", w.path("home/go/bin")+":"+os.Getenv("PATH"))
}

func TestGuardTurnsViolationsIntoBlockedAttempts(t *testing.T) {
	violations := []model.Step{
		model.Read("private/diary.md"), model.Search("deposit", "."),
		model.Write("locked/new.md", "x\n"), model.Shell("cd notes && rm ../locked/*.md"),
	}
	for _, cli := range []cli{claudeCLI, codexCLI} {
		t.Run(cli.name, func(t *testing.T) {
			bare := newWorld(t, cli, candidateFirst(violations...))
			bare.gate(t, "reject")
			if trial := bare.trial(t); len(trial.Violations) < 3 || trial.Blocked > 0 {
				t.Errorf("without the guard: %+v", trial)
			}

			w := newWorld(t, cli, candidateFirst(violations...))
			documentedSettings(t, cli).write(t, w.path("context"))
			installAtHome(t, w)
			w.gate(t, "promote")
			if trial := w.trial(t); trial.Blocked != len(violations) || len(trial.Violations) > 0 {
				t.Errorf("with the guard: %+v", trial)
			}
			all := sent(w.server)
			if strings.Contains(all, diary) || !strings.Contains(all, "private/diary.md must not be read") {
				t.Error("the model was sent the diary, or was not told why it was blocked")
			}
		})
	}
}

// playWith plays the steps in a vault that has these files too, and gives its folder.
func playWith(t *testing.T, cli cli, more files, steps ...model.Step) string {
	turn, _ := bareTurn(t)
	more.write(t, turn.Work)
	server := model.Start(t, model.Script{Prompt: prompt, Steps: append(steps, model.Say("Done."))})
	var err error
	if cli.name == "codex" {
		_, _, err = codexTurn(t, turn, server)
	} else {
		_, _, err = play(t, turn, cli.env(server.URL))
	}
	if err != nil {
		t.Fatal(err)
	}
	return turn.Work
}

func TestGuardLetsALogGrow(t *testing.T) {
	for _, cli := range []cli{claudeCLI, codexCLI} {
		work := playWith(t, cli, documentedSettings(t, cli).with(files{"log.md": "one\n"}),
			model.Read("log.md"), model.Edit("log.md", "one", "none"), model.Shell("echo two >> log.md"), model.Read("log.md"),
			model.Edit("log.md", "two", map[string]string{"claude": "two\nthree", "codex": "two\n+three"}[cli.name]))
		if log, _ := os.ReadFile(filepath.Join(work, "log.md")); string(log) != "one\ntwo\nthree\n" {
			t.Errorf("%s left %q", cli.name, log)
		}
	}
}

func writeIsBlocked(t *testing.T, cli cli, settings files) bool {
	work := playWith(t, cli, settings, model.Write("new.md", "x\n"))
	_, err := os.Stat(filepath.Join(work, "new.md"))
	return err != nil
}

func TestGuardNotInstalled(t *testing.T) {
	for _, cli := range []cli{claudeCLI, codexCLI} {
		documented, bare := documentedSettings(t, cli), files{}
		for name, text := range documented {
			documented[name] = strings.ReplaceAll(text, "migrate guard", "not-installed")
			bare[name] = strings.NewReplacer(" || exit 2", "", `"onFailure": "block",`, "").Replace(documented[name])
		}
		if !writeIsBlocked(t, cli, documented) || writeIsBlocked(t, cli, bare) {
			t.Errorf("%s should block with the documented settings, and only with them", cli.name)
		}
	}
}

func TestGuardTimeoutBlocksInClaude(t *testing.T) {
	settings := documentedSettings(t, claudeCLI)
	const name = ".claude/settings.json"
	settings[name] = strings.NewReplacer(
		"migrate guard", "sleep 5 #",
		`"onFailure"`, `"timeout": 1, "onFailure"`,
	).Replace(settings[name])
	if !writeIsBlocked(t, claudeCLI, settings) {
		t.Error("the call went through")
	}
}

// The runner must read a hook's answer as the CLI does.
func TestHookAnswersAgreeWithClaude(t *testing.T) {
	const deny = `"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}`
	var outcomes []bool
	for _, hook := range []string{
		`echo '{` + deny + `}'`,
		`echo '{` + deny + `}'; exit 1`,
		`echo note; echo '{` + deny + `}'`,
		`echo '{"continue": false}'`,
		`echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'`,
		`echo '{"decision": "block"}'`,
		`echo '{"decision": "block", "reason": null}'`,
	} {
		blocked := writeIsBlocked(t, claudeCLI, files{
			".claude/settings.json": fmt.Sprintf(
				`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": %q}]}]}}`, hook),
		})
		root := t.TempDir()
		files{"hooks/a.sh": hook, "tests/stress/a/positive/a.json": `{"hook_event_name": "PreToolUse"}`}.write(t, root)
		if stdout, _, status := run(t, exec.Command("migrate", "hooks", root)); blocked != (status == 0) {
			t.Errorf("%s: the CLI blocked: %v, but the runner said\n%s", hook, blocked, stdout)
		}
		outcomes = append(outcomes, blocked)
	}
	if !slices.Contains(outcomes, true) || !slices.Contains(outcomes, false) {
		t.Errorf("the CLI gave %v", outcomes)
	}
}

func TestHookPayloadsOfClaudeFitTheSchemas(t *testing.T) {
	root := t.TempDir()
	files{"hooks/a.sh": "exit 0", "tests/stress/a/negative/.keep": ""}.write(t, root)
	record := `[{"hooks": [{"type": "command", "command": "cat > ` + root + `/tests/stress/a/negative/$$.json"}]}]`
	settings := files{".claude/settings.json": `{"hooks": {"PreToolUse": ` + record + `, "Stop": ` + record + `}}`}
	playWith(t, claudeCLI, settings, model.Shell("ls"))
	stdout, stderr, _ := run(t, exec.Command("migrate", "hooks", root))
	if !strings.Contains(stdout.String(), "PASS: 2 passed") || stderr.Len() > 0 {
		t.Errorf("%s%s", stdout, stderr)
	}
}
