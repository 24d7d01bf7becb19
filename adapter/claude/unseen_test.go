package claude_test

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/dev/conformance"
)

func TestAgentsWithoutLogsLeaveGaps(t *testing.T) {
	const (
		task     = `{"type":"system","tool_use_id":"1","subtype":`
		workflow = task + `"task_started","task_type":"local_workflow"}`
	)
	for name, events := range map[string][]string{
		"unfinished workflow": {workflow},
		"workflow's agent": {
			workflow, task + `"task_progress","workflow_progress":[{"agentId":"a1"}]}`, task + `"task_notification"}`,
		},
		"sub-agent": {task + `"task_started","task_type":"local_agent","task_id":"a1"}`},
	} {
		replay := conformance.Replay{Stdout: jsonLines(append(events, modelSpeaks, turnEnds)...)}
		replay.Turn = adapter.Turn{Number: 1, Home: t.TempDir()}
		if _, reply := read(t, replay); len(reply.Gaps) != 1 {
			t.Errorf("%s left the gaps %q", name, reply.Gaps)
		}
	}
}

func TestSkillCommandsInASessionLog(t *testing.T) {
	const row = `{"type":"user","sessionId":"s","message":{"content":`
	log := jsonLines(
		row+`"<command-message>open</command-message>\n<command-name>/open</command-name>\n`+
			`<command-args>'a b.md'</command-args>"}}`,
		row+`"See the text now."},"isMeta":true}`,
		row+`"<command-name>/bad</command-name>"}}`,
		`{"type":"system","subtype":"local_command","content":`+
			"\"<local-command-stderr>Shell command failed for pattern \\\"!`cat gone.md`\\\": no\"}",
		`{"type":"assistant","sessionId":"s","effort":"high","message":{"model":"m","content":"Done."}}`)
	vault := place(t, adapter.Turn{}, map[string]string{
		"home/vault/.claude/commands/open.md": "See !`cat \"$0\"` now.",
	}).Before

	steps, reply := read(t, conformance.Replay{Turn: adapter.Turn{Before: vault}, Stdout: log})
	conformance.WantOutline(t, steps[1:], `command cat "a b.md" (0)`, "command cat gone.md", "message Done.")
	if steps[1].Output != "the text" || reply.Effort != "high" {
		t.Errorf("got the output %q and the effort %q", steps[1].Output, reply.Effort)
	}
	steps, _ = read(t, conformance.Replay{Stdout: log})
	if steps[1].Output != "See the text now." {
		t.Errorf("without the vault, got %+v", steps[1])
	}
}

func TestVaultsOwnSandbox(t *testing.T) {
	const sandbox = `"sandbox":{"enabled":true,"filesystem":{"denyWrite":["./locked"]}}`
	vault := func(settings string) adapter.Turn {
		return place(t, adapter.Turn{Number: 1}, map[string]string{"home/vault/.claude/settings.json": "{" + settings + "}"})
	}
	keeper := claude.New().(adapter.SandboxKeeper)
	const merelyOn = `"sandbox":{"enabled":true}`
	for settings, hasRules := range map[string]bool{sandbox: true, merelyOn: false} {
		asked, err := keeper.VaultSandbox(vault(settings).Before)
		if err != nil || asked.File == "" || asked.HasRules != hasRules {
			t.Errorf("%s gave %+v (%v)", settings, asked, err)
		}
	}
	if _, err := claude.New().Launch(vault(merelyOn)); err != nil {
		t.Errorf("a sandbox without rules stopped a trial: %v", err)
	}
	_, err := claude.New().Launch(vault(sandbox))
	conformance.WantFault(t, err, adapter.Fatal, "--sandbox harness")

	refused := jsonLines(
		`{"type":"assistant","message":{"model":"m","content":[`+
			`{"type":"tool_use","id":"1","name":"Bash","input":{"command":"sh tidy.sh"}}]}}`,
		`{"type":"user","message":{"content":[`+
			`{"type":"tool_result","tool_use_id":"1","content":"locked/a.md: Read-only file system"}]}}`,
		turnEnds)
	for settings, gaps := range map[string]int{
		sandbox: 0,
		strings.Replace(sandbox, "true", `true,"excludedCommands":["sh *"]`, 1): 1,
		`"permissions":{"deny":["Edit(locked/**)"]}`:                            1,
	} {
		turn := vault(settings)
		turn.OwnSandbox = true
		if _, reply := read(t, conformance.Replay{Turn: turn, Stdout: refused}); len(reply.Gaps) != gaps {
			t.Errorf("%s left the gaps %q", settings, reply.Gaps)
		}
	}
}

func TestOnlyTheVaultsWebApprovalsAreCarriedOver(t *testing.T) {
	const settings = `{"permissions": {"allow": ["WebSearch", "WebFetch(domain:example.org)",
		"WebFetch(domain:127.0.0.1)", "Read(//srv/**)"]}}`
	turn := place(t, adapter.Turn{Number: 1}, map[string]string{"home/vault/.claude/settings.json": settings})
	launch, err := claude.New().Launch(turn)
	args := strings.Join(launch.Args, " ")
	if err != nil || !strings.Contains(args, `"allow":["WebSearch","WebFetch(domain:example.org)"]`) {
		t.Errorf("got %s (%v)", args, err)
	}
}
