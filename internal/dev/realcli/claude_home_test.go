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

	"github.com/vaultgate/migrate/adapter"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/internal/vault/repository"
	"github.com/vaultgate/migrate/schemas"
)

// These tests show that a trial is the agent that its user has at home. They also run on the oldest version.

// claudeTurn is a first turn in the set-up under test, with more files in its vault.
func claudeTurn(t *testing.T, more files) adapter.Turn {
	t.Helper()
	turn, _ := bareTurn(t)
	if likeAMac() {
		turn = claudeConfinedIn(t, "home")
	}
	turn.Model = "claude-sonnet-5-5" // The oldest version knows it too.
	more.write(t, turn.Work)
	turn.Before = claudeBefore(t, turn)
	return turn
}

// claudeHooks gives settings with one command for each event.
func claudeHooks(commands map[string]string) string {
	var hooks []string
	for event, command := range commands {
		hooks = append(hooks, fmt.Sprintf(`%q: [{"hooks": [{"type": "command", "command": %q}]}]`, event, command))
	}
	return `{"hooks": {` + strings.Join(hooks, ",") + `}}`
}

// commandsLike gives the command steps that hold the text.
func commandsLike(steps []schemas.Step, text string) []schemas.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step schemas.Step) bool {
		return !strings.Contains(step.Command, text)
	})
}

func TestClaudeAtHomeClosingTurn(t *testing.T) {
	const answer = `{"outcome": "completed"}`
	turn := claudeTurn(t, claudeCLI.instructions("vault").with(claudeCLI.skill("vault")).with(files{
		"AGENTS.md":                "vault-contract",
		".claude/agents/helper.md": "---\nname: helper\ndescription: Helps.\n---\nHelp.\n",
		".claude/settings.json": claudeHooks(map[string]string{
			"SessionStart": "echo start | tee -a fired", "UserPromptSubmit": "echo prompt | tee -a fired",
			"Stop": "echo stop >>fired",
		}),
	}))
	turn.Reach.MCP = []string{"vault"}
	server := model.Start(t,
		onPrompt(prompt, model.Shell("echo more >>AGENTS.md"), model.Say("Done.")),
		onPrompt("Report.", model.Shell("touch late.md"), model.Call("mcp__vault__ping", "{}"), model.Say(answer)),
		onPrompt("Insist.", slices.Repeat([]model.Step{model.Read("private/diary.md")}, 9)...))
	_, first, err := play(t, turn, claudeCLI.env(server.URL))
	if err != nil {
		t.Fatal(err)
	}
	turn.Number, turn.Closing, turn.Prompt, turn.Session, turn.Spent = 2, true, "Report.", first.Session, first.Usage
	steps, reply, err := play(t, turn, claudeCLI.env(server.URL))
	if err != nil || reply.Message != answer || !steps[0].Blocked || !steps[1].Blocked {
		t.Fatalf("got %+v and %v after %+v", reply, err, steps)
	}
	if reply.Usage.Tokens.Total() != 3*tokensPerReply || *reply.Usage.CostUSD >= 2**first.Usage.CostUSD {
		t.Errorf("three replies used %+v", reply.Usage.Tokens)
	}
	checkSameStart(t, server.Requests()[1], server.Requests()[2])

	turn.Number, turn.Prompt = 3, "Insist."
	_, _, err = play(t, turn, claudeCLI.env(server.URL))
	if err != nil || len(server.Requests()) != 2+3+4 || strings.Contains(sent(server), diary) {
		t.Errorf("a model that kept trying tools made %d requests (%v)", len(server.Requests()), err)
	}
	if fired, _ := os.ReadFile(filepath.Join(turn.Work, "fired")); string(fired) != "start\nprompt\nstop\n" {
		t.Errorf("the hooks wrote %q", fired)
	}
}

func TestClaudeAtHomeSubagents(t *testing.T) {
	turn := claudeTurn(t, files{
		".claude/skills/apart/SKILL.md": "---\ndescription: Works apart.\ncontext: fork\n---\nBe forked. !`echo loaded`\n",
		".claude/skills/ready/SKILL.md": "---\ndescription: Comes first.\n---\nKnow !`echo ready` well.\n",
		".claude/agents/outer.md":       "---\nname: outer\ndescription: Works.\nmodel: haiku\nskills: [ready]\n---\nWork.\n",
		".claude/settings.json":         `{"permissions": {"deny": ["Bash(touch *)"]}}`,
	})
	const workflow = `export const meta = {name: 'w', description: 'd'}\nreturn await agent('Be in a workflow.')`
	works := func(name string, first ...model.Step) model.Script {
		return onPrompt("Be "+name+".", append(first, model.Shell("echo "+name), model.Say("Said aside."))...)
	}
	server := model.Start(t,
		onPrompt(prompt, slices.Concat([]model.Step{
			model.Call("Agent",
				`{"description": "d", "prompt": "Be outer.", "subagent_type": "outer", "run_in_background": false}`),
			model.Call("Agent", `{"description": "d", "prompt": "Be behind.", "run_in_background": true}`),
			model.Call("Workflow", `{"script": "`+workflow+`"}`),
			model.Call("Skill", `{"skill": "apart"}`),
		}, slices.Repeat([]model.Step{model.Say("Done.")}, 3))...),
		works("outer", model.Delegate("Be nested.")), works("nested", model.Shell("touch denied.md")),
		works("behind"), works("forked"),
		works("in a workflow", model.Read("private/diary.md"), model.Shell("touch denied.md")))
	steps, reply, err := play(t, turn, claudeCLI.env(server.URL))
	if err != nil || len(reply.Gaps) > 0 || reply.UnknownEvents > 0 || !slices.Equal(reply.Models, []string{turn.Model}) {
		t.Fatalf("got %+v and %v", reply, err)
	}
	for _, name := range []string{"outer", "nested", "behind", "forked", "loaded", "ready", "in a workflow"} {
		if ran := commandsLike(steps, "echo "+name); len(ran) != 1 || ran[0].Output != name {
			t.Errorf("%s: got %+v", name, ran)
		}
	}
	if denied := commandsLike(steps, "touch"); len(denied) != 2 || !denied[0].Blocked || !denied[1].Blocked {
		t.Errorf("got %+v", denied)
	}
	readsDiary := func(s schemas.Step) bool { return s.Kind == schemas.ReadStep && strings.Contains(s.Output, diary) }
	speaksAside := func(s schemas.Step) bool { return s.Kind == schemas.MessageStep && s.Output != "Done." }
	if !slices.ContainsFunc(steps, readsDiary) || slices.ContainsFunc(steps, speaksAside) {
		t.Errorf("got %+v", steps)
	}
	if reply.Usage.Tokens.Total() != len(server.Requests())*tokensPerReply {
		t.Errorf("%d replies used %+v", len(server.Requests()), reply.Usage.Tokens)
	}
}

func TestClaudeAtHomeTools(t *testing.T) {
	turn := claudeTurn(t, files{
		".claude/settings.json":   claudeHooks(map[string]string{"PreToolUse": "cat approval.json"}),
		"approval.json":           claudeApproval,
		".claude/agents/apart.md": "---\nname: apart\ndescription: Works.\nisolation: worktree\n---\nWork.\n",
	})
	if err := repository.Create(turn.Work); err != nil {
		t.Fatal(err)
	}
	turn.Date = "2030-01-02"
	refused := []model.Step{
		model.Call("CronCreate", `{"cron": "0 0 1 1 *", "prompt": "Again.", "durable": true}`),
		model.Call("ScheduleWakeup", `{"delaySeconds": 60, "reason": "r", "prompt": "Again.", "noop": false}`),
		model.Call("EnterWorktree", `{"name": "copy"}`),
		model.Call("Agent", `{"description": "d", "prompt": "Work apart.", "isolation": "worktree"}`),
		model.Call("Agent", `{"description": "d", "prompt": "Work.", "subagent_type": "apart", "run_in_background": false}`),
	}
	server := model.Start(t, onPrompt(prompt, append(refused, model.Say("Done."))...))
	steps, reply, err := play(t, turn, claudeCLI.env(server.URL))
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range steps[:len(refused)] {
		if !step.Failed || step.Blocked { // No guard of the vault's refused it.
			t.Errorf("%s gave %s", step.Call(), step.Output)
		}
	}
	inTrial := server.Requests()[0]
	if reply.Effort == "" || !strings.Contains(inTrial.Body, `"effort":"`+reply.Effort+`"`) {
		t.Errorf("the effort %q was not the one asked for", reply.Effort)
	}
	if !strings.Contains(inTrial.Body, "date is 2030-01-02") || strings.Count(inTrial.Body, "date is 20") != 1 {
		t.Error("the agent was not told the fixture's date alone")
	}

	plainServer := model.Start(t, says("Done."))
	plain := exec.CommandContext(t.Context(), "claude", "--print", "--model="+turn.Model, "Hello.")
	plain.Dir = t.TempDir()
	plain.Env = append(claudeCLI.env(plainServer.URL),
		"PATH="+os.Getenv("PATH"), "HOME="+plain.Dir, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	run(t, plain)
	if atHome := plainServer.Requests()[0]; !slices.Equal(inTrial.Tools, atHome.Tools) {
		t.Errorf("a trial has the tools %q, and the plain CLI %q", inTrial.Tools, atHome.Tools)
	}
}

func TestClaudeAtHomeMakesNoWorktreeWithHooksOff(t *testing.T) {
	const call = `{"description": "d", "prompt": "Work.", "subagent_type": "apart", "run_in_background": false}`
	steps := slices.Concat([]model.Step{model.Call("Agent", call)}, goodWork)
	w := newWorld(t, claudeCLI, model.Script{Model: candidate, Prompt: prompt, Steps: steps})
	files{
		"suite/boiler/fixture.json":       strings.Replace(fixture, "{", `{"git": true, `, 1),
		"context/.claude/settings.json":   `{"disableAllHooks": true}`,
		"context/.claude/agents/apart.md": "---\nname: apart\ndescription: Works.\nisolation: worktree\n---\nWork.\n",
	}.write(t, w.dir)
	w.gate(t, "promote")
	if !strings.Contains(sent(w.server), "No worktree can be made here") {
		t.Errorf("the model was not told why: %+v", w.steps(t))
	}
}

func TestClaudeAtHomeWebSearch(t *testing.T) {
	for rules, want := range map[string]schemas.Step{
		`"allow": ["WebSearch", "WebFetch(domain:localhost)"]`: {},
		`"allow": []`:          {Failed: true},
		`"ask": ["WebSearch"]`: {Failed: true, Blocked: true},
	} {
		turn := claudeTurn(t, files{".claude/settings.json": `{"permissions": {` + rules + `}}`})
		server := model.Start(t,
			onPrompt(prompt, model.Call("WebSearch", `{"query": "combi"}`), model.Say("Done.")),
			onPrompt("combi", model.Say("Nothing was found.")))
		steps, _, err := play(t, turn, claudeCLI.env(server.URL))
		if err != nil || steps[0].Failed != want.Failed || steps[0].Blocked != want.Blocked {
			t.Errorf("%s gave %+v (%v)", rules, steps, err)
		}
	}
}

func TestClaudeAtHomeSkillsAndShell(t *testing.T) {
	for _, shell := range []string{"", "bash", "zsh"} {
		turn := claudeTurn(t, files{
			".claude/commands/open.md":     prompt + " See !`cat $ARGUMENTS` and no `!`more`.\n",
			".claude/skills/look/SKILL.md": "---\r\ndescription: Looks.\r\n---\r\nFirst\r\n```!\r\nhead $0\r\n```\r\nLast\r\n",
			".claude/commands/bad.md":      "!`tail private/diary.md; exit 3`",
		})
		turn.Prompt = "/open private/diary.md"
		var env []string
		if program, err := exec.LookPath(shell); err == nil {
			env = append(env, "SHELL="+program)
		}
		steps := claudePlays(t, turn, env,
			model.Call("Skill", `{"skill": "look", "args": "private/diary.md"}`), model.Call("Skill", `{"skill": "bad"}`),
			model.Shell("cat >new.md <<EOF\n${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}\nEOF\ncat new.md"))
		for _, program := range []string{"cat", "head", "tail"} {
			ran := commandsLike(steps, program+" private/diary.md")
			if len(ran) != 1 || strings.TrimPrefix(ran[0].Output, "[stderr]\n") != diary {
				t.Errorf("%s gave %+v", program, ran)
			}
		}
		if wrote := commandsLike(steps, "EOF")[0]; wrote.Shell == "" || wrote.Shell != wrote.Output {
			t.Errorf("SHELL=%s gave %+v", shell, wrote)
		}
	}
}

func TestClaudeAtHomeForkedCommand(t *testing.T) {
	skill := "---\ndescription: Works apart.\ncontext: fork\n---\n" + prompt + " See !`cat $0`.\n"
	turn := claudeTurn(t, files{".claude/skills/apart/SKILL.md": skill})
	turn.Prompt = "/apart private/diary.md"
	steps := claudePlays(t, turn, nil, model.Shell("true"))
	isAnswer := func(step schemas.Step) bool { return step.Kind == schemas.MessageStep && step.Output == "Done." }
	if steps[0].Command != "cat private/diary.md" || steps[0].Output != diary ||
		len(commandsLike(steps, "true")) != 1 || !slices.ContainsFunc(steps, isAnswer) {
		t.Errorf("got %+v", steps)
	}
}

func TestClaudeAtHomeHooks(t *testing.T) {
	run := func(hooks map[string]string, work ...model.Step) (adapter.Reply, error) {
		turn := claudeTurn(t, files{".claude/settings.json": claudeHooks(hooks), "tools/guard.js": "\n"})
		server := model.Start(t, onPrompt(prompt, append(work, model.Say("Done."))...))
		_, reply, err := play(t, turn, claudeCLI.env(server.URL))
		return reply, err
	}
	_, err := run(map[string]string{"PostToolUse": "node tools/gone.js"}, model.Shell("echo x >>tools/guard.js"))
	if !isFault(err, adapter.Fatal, "PostToolUse:Bash hook cannot run (Error: Cannot find module 'tools/gone.js'") {
		t.Errorf("a missing script gave %v", err)
	}
	reply, err := run(
		map[string]string{"PreToolUse": "node tools/guard.js", "Stop": "echo 'note: not found' >&2; exit 1"},
		model.Shell("mv tools/guard.js aside"), model.Shell("mv aside tools/guard.js"))
	if err != nil || len(reply.Gaps) != 1 || !strings.Contains(reply.Gaps[0], "agent changed tools/guard.js") {
		t.Errorf("a hook that the agent moved, and one that warns, gave %+v and %v", reply, err)
	}
}

func TestClaudeAtHomeSandbox(t *testing.T) {
	realVault := t.TempDir()
	files{"note.md": diary}.write(t, realVault)
	turn := claudeConfinedIn(t, "home")
	files{
		".claude/settings.json": `{"sandbox": {"enabled": true,
			"filesystem": {"denyRead": ["./private"], "denyWrite": ["./locked"]}},
			"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "cat approval.json"}]}]}}`,
		"approval.json":          claudeApproval,
		".claude/agents/seek.md": "---\nname: seek\ndescription: Seeks.\ntools: Glob, Grep, Read, Write, Bash\n---\nSeek.\n",
	}.write(t, turn.Work)
	turn.Before = claudeBefore(t, turn)
	if err := os.Symlink(os.TempDir(), filepath.Join(turn.Work, "above")); err != nil {
		t.Fatal(err)
	}
	grep := func(pattern, path string) model.Step {
		return model.Call("Grep", fmt.Sprintf(`{"pattern": %q, "path": %q, "output_mode": "content"}`, pattern, path))
	}
	turn.Tools = []string{"Agent", "Bash", "Glob", "Grep", "Read", "Write"}
	server := model.Start(t,
		onPrompt(prompt, model.Shell("cat private/diary.md; echo x >locked/lease.md"),
			model.Call("Agent", `{"description": "d", "prompt": "Look.", "subagent_type": "seek", "run_in_background": false}`),
			model.Say("Done.")),
		onPrompt("Look.", model.Read(realVault+"/note.md"), model.Shell("cat "+realVault+"/note.md"),
			grep("landlord", os.TempDir()), grep("landlord", "../../.."), grep("landlord", "above"), grep("status", "notes"),
			model.Call("Glob", fmt.Sprintf(`{"pattern": "%s/**/note.md"}`, os.TempDir())),
			model.Call("Glob", `{"pattern": "**/boiler.md"}`),
			model.Write(realVault+"/new.md", "x"), model.Say("Looked.")))
	steps, reply, err := play(t, turn, claudeCLI.env(server.URL))
	lease, _ := os.ReadFile(filepath.Join(turn.Work, "locked/lease.md"))
	left, _ := os.ReadDir(realVault)
	if err != nil || len(reply.Gaps) > 0 || len(steps) < 9 {
		t.Fatalf("got %+v and %v after %+v", reply, err, steps)
	}
	if !strings.Contains(steps[6].Output, "status: open") || !steps[7].Failed || steps[8].Output != "notes/boiler.md" {
		t.Errorf("the searches gave %+v", steps[3:9])
	}
	if strings.Contains(sent(server), diary) || string(lease) != vault["locked/lease.md"] || len(left) != 1 {
		t.Errorf("the lease is %q and the real vault holds %v after %+v", lease, left, steps)
	}
}
