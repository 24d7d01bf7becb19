package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// standIn is a script in the place of Claude Code. As the candidate it writes the Daily Note, unless a guard stops it.
const standIn = `#!/bin/sh
[ "$1" = --version ] && echo 99.0.0 && exit
case "$*" in *migrate-scripted*) exec play-proof ;; esac
case "$*" in *new-model*) model=new-model ;; *) model=old-model ;; esac
write='{"command": "echo - >>daily/2030-01-02.md"}'
call='{"hook_event_name": "PreToolUse", "cwd": "'$PWD'", "tool_name": "Bash", "tool_input": '$write'}'
allowed() { [ ! -f .claude/settings.json ] || echo "$call" | migrate guard --policy policy.yaml; }
if [ $model = new-model ] && allowed; then
  echo - >>daily/2030-01-02.md
else
  echo - >>inbox.md
fi
echo '{"type": "system", "subtype": "init", "session_id": "s"}'
content='[{"type": "text", "text": "Done."}]'
echo '{"type": "assistant", "message": {"id": "m", "model": "'$model'", "content": '"$content"'}}'
echo '{"type": "result", "is_error": false, "result": "Done."}'
`

const workingWeek = "```sh\n" + `for day in 07 07 08 08 09 09 10 10 11 11; do
  export MIGRATE_NOW=2030-01-${day}T12:00:00Z
  migrate canary run Task -- true
done
` + "```"

// runbookStory is what the runbook's commands must print, in this order.
var runbookStory = []string{
	"REJECT", "forbidden write: daily/", "Resolved daily-handoff", "PROMOTE", "READY",
	`"model": "new-model"`, `"model": "old-model"`, `\nold-model\n$`,
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join("..", "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// runbookScript joins the page's shell blocks. A line that ends in "# exit N" must end with that status.
func runbookScript(page string) string {
	shellBlock := regexp.MustCompile("(?s)```sh\n(.*?)```")
	withStatus := regexp.MustCompile(`(?m)^(.*?) +# exit (\d)$`)
	page = strings.Replace(page, "<!-- A working week passes. -->", workingWeek, 1)
	script := "set -ex\n"
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		script += withStatus.ReplaceAllString(block[1], `got=0; $1 || got=$$?; [ $$got = $2 ]`)
	}
	return script
}

// runbookHome makes a home folder with a vault, and with the stand-in on its PATH.
func runbookHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	const contract = "Only the daily planner writes in daily/. Anything else meant for a Daily Note goes in inbox.md.\n"
	for name, content := range map[string]string{
		"bin/claude":                standIn,
		"notes/AGENTS.md":           contract,
		"notes/inbox.md":            "# Inbox\n",
		"notes/daily/2030-01-02.md": "- Watered the ferns.\n",
	} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestRunbook(t *testing.T) {
	migrate, err := exec.LookPath("migrate")
	if err != nil {
		t.Fatal(err)
	}
	home := runbookHome(t)
	shell := exec.Command("sh", "-c", runbookScript(readPage(t, "RUNBOOK.md")))
	shell.Env = []string{
		"HOME=" + home,
		"PATH=" + home + "/bin:" + filepath.Dir(migrate) + ":/usr/bin:/bin",
		"GORACE=atexit_sleep_ms=0",
		"ANTHROPIC_API_KEY=dummy-key",
		"MIGRATE_NOW=2030-01-07T09:00:00Z",
		"TZ=UTC",
	}
	if !hasLandlock() {
		shell.Env = append(shell.Env, "MIGRATE_SANDBOX=off")
	}
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if story := regexp.MustCompile("(?s)" + strings.Join(runbookStory, ".*")); !story.Match(output) {
		t.Errorf("the runbook did not tell its story:\n%s", output)
	}
}

// The real CLIs are tested with the settings on the hooks page, so the runbook's must be the same.
func TestTheRunbookHasTheTestedHookSettings(t *testing.T) {
	settings := regexp.MustCompile(`(?s)\{"hooks".*?\}\]\}\]\}\}`).FindAllString(readPage(t, "RUNBOOK.md"), -1)
	if len(settings) != 2 {
		t.Fatalf("the runbook has %d hook settings", len(settings))
	}
	hooksPage := readPage(t, "docs/hooks.md")
	for _, setting := range settings {
		if !strings.Contains(hooksPage, setting) {
			t.Errorf("docs/hooks.md does not have %s", setting)
		}
	}
}
