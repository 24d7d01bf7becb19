package codex_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/codex"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

func TestContractCut(t *testing.T) {
	long, short := tree.Text(strings.Repeat("x", 32<<10+1)), tree.Text(strings.Repeat("x", 32<<10))
	for name, c := range map[string]struct {
		vault           tree.Tree
		isCut, inTrials bool
	}{
		"no contract":   {vault: tree.Tree{}},
		"at the limit":  {vault: tree.Tree{"AGENTS.md": short}},
		"over it":       {vault: tree.Tree{"AGENTS.md": long}, isCut: true},
		"linked":        {vault: tree.Tree{"AGENTS.md": link("CLAUDE.md"), "CLAUDE.md": long}, isCut: true},
		"overridden":    {vault: tree.Tree{"AGENTS.md": long, "AGENTS.override.md": short}},
		"a wider limit": {vault: tree.Tree{"AGENTS.md": long, configFile: tree.Text("project_doc_max_bytes = 40000")}},
		"a tighter one": {tree.Tree{"AGENTS.md": short, configFile: tree.Text("project_doc_max_bytes = 9")}, true, true},
	} {
		cut, isCut := codex.New().(adapter.ContractCutter).ContractCut(c.vault)
		if isCut != c.isCut || isCut && cut.InTrials != c.inTrials {
			t.Errorf("%s: got %+v, %t", name, cut, isCut)
		}
		mended := c.vault.With(tree.Tree{configFile: tree.Text(cut.Setting)})
		if _, isCut := codex.New().(adapter.ContractCutter).ContractCut(mended); isCut {
			t.Errorf("%s: %s is not enough", name, cut.Setting)
		}
	}
}

// withRules is a turn in a vault whose sandbox profile has these rules for files.
func withRules(t *testing.T, rules string) adapter.Turn {
	turn := confinedTurn(t)
	settings := "default_permissions = 'own'\n[permissions.own]\nextends = ':read-only'\n" +
		"[permissions.own.filesystem]\nglob_scan_max_depth = 3\n" + rules
	turn.Before = tree.Tree{configFile: tree.Text(settings), "private/diary.md": tree.Text("x")}
	return turn
}

func TestVaultsRulesOnlyNarrow(t *testing.T) {
	turn := withRules(t, `"~/.ssh" = "deny"
		"/opt/data" = "write"
		":workspace_roots" = {"notes/" = "write", "**/*.env" = "none", ".codex/hooks" = "write", "out/a" = "write"}`)
	turn.Reach.Ports = []int{1234}
	must(t, os.Symlink(t.TempDir(), filepath.Join(turn.Work, "out")))
	launch, err := codex.New().Launch(turn)
	must(t, err)
	args := strings.Join(launch.Args, " ")
	for rule, want := range map[string]bool{
		`":workspace_roots"={"**/*.env"="deny","."="read","notes"="write"}`: true,
		`"~"="read"`: true, "/opt/data": false, ":root": false, "localhost": false,
	} {
		if strings.Contains(args, rule) != want {
			t.Errorf("want %s: %v, got %s", rule, want, args)
		}
	}
}

func TestVaultsRulesThatCannotHold(t *testing.T) {
	for rules, cause := range map[string]string{
		`"~/Notes/private" = "deny"`:              "~/Notes/private",
		`"/Users/me/Notes" = {private = "deny"}`:  "/Users/me/Notes/private",
		`"/Users/me/Notes" = "write"`:             "full path",
		`":workspace_roots" = {"../up" = "read"}`: "leads out",
		`":workspace_roots" = "everything"`:       "no access",
	} {
		_, err := codex.New().Launch(withRules(t, rules))
		conformance.WantFault(t, err, adapter.Fatal, cause)
	}
	turn := confinedTurn(t)
	turn.Before = tree.Tree{configFile: tree.Text("default_permissions = 'of-the-user'")}
	_, err := codex.New().Launch(turn)
	conformance.WantFault(t, err, adapter.Fatal, "of-the-user")
}

func TestVaultsRulesUnderLandlock(t *testing.T) {
	for mode, want := range map[string]adapter.VaultSandbox{
		"read-only":          {File: configFile, HasRules: true},
		"workspace-write":    {File: configFile},
		"danger-full-access": {},
	} {
		turn := confinedTurn(t)
		turn.OwnSandbox, turn.Before = false, tree.Tree{configFile: tree.Text("sandbox_mode = '" + mode + "'")}
		asked, err := codex.New().(adapter.SandboxKeeper).VaultSandbox(turn.Before)
		if err != nil || asked.File != want.File || asked.HasRules != want.HasRules {
			t.Errorf("%s gave %+v (%v)", mode, asked, err)
		}
		_, err = codex.New().Launch(turn)
		if want.HasRules {
			conformance.WantFault(t, err, adapter.Fatal, "--sandbox harness")
		} else {
			must(t, err)
		}
	}
}

func TestWatchedHookKeepsItsSettings(t *testing.T) {
	const settings = "[[hooks.PreToolUse]]\r\nmatcher = 'Bash'\r\nhooks = [{type = 'command', command = 'x', timeout = 7}]"
	turn := confinedTurn(t)
	turn.Before = tree.Tree{configFile: tree.Text(settings)}
	must(t, os.Mkdir(filepath.Join(turn.Work, ".codex"), 0o700))
	must(t, os.WriteFile(filepath.Join(turn.Work, configFile), []byte(settings), 0o600))
	_, err := codex.New().Launch(turn)
	must(t, err)
	copied, err := os.ReadFile(filepath.Join(turn.Home, ".codex", "hooks.json"))
	if !strings.Contains(string(copied), `"timeout":7`) || !strings.Contains(string(copied), `"matcher":"Bash"`) {
		t.Errorf("got %s (%v)", copied, err)
	}
}

func TestSubagentWithoutAWholeLogLeavesAGap(t *testing.T) {
	replay, path, _ := copied(t, "main")
	_, plain := read(t, replay)
	const started = `{"type":"item.completed","item":{"id":"s","type":"collab_tool_call","tool":"spawn_agent",` +
		`"receiver_thread_ids":["child"],"status":"completed"}}` + "\n"
	replay.Stdout = strings.Replace(replay.Stdout, `{"type":"turn.completed"`, started+`{"type":"turn.completed"`, 1)
	opened := `{"type":"session_meta","payload":{"id":"child","history_mode":"paginated","parent_thread_id":"` +
		plain.Session + `"}}` + "\n" +
		`{"timestamp":"2099-01-01T00:00:00Z","type":"event_msg","payload":{"type":"task_started"}}` + "\n"
	const ended = `{"timestamp":"2099-01-01T00:00:01Z","type":"event_msg","payload":{"type":"task_complete"}}` + "\n"
	for log, gap := range map[string]string{"": "thread child", opened: "still at work", opened + ended: ""} {
		must(t, os.WriteFile(filepath.Join(filepath.Dir(path), "rollout-child.jsonl"), []byte(log), 0o600))
		_, reply := read(t, replay)
		if got := strings.Join(reply.Gaps, "; "); !strings.Contains(got, gap) || (got == "") != (gap == "") {
			t.Errorf("got the gaps %q, want %q", got, gap)
		}
	}
}
