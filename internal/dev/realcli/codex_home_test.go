//go:build realcli

package realcli

import (
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// These tests show that a trial of Codex is the agent that its user has at home.

const codexHooks = ".codex/hooks.json"

// codexVault adds files to a turn's vault, as part of what it came with.
func codexVault(t *testing.T, turn adapter.Turn, own files) adapter.Turn {
	t.Helper()
	own.write(t, turn.Work)
	turn.Before = tree.Tree{}
	for name, text := range vault.with(own) {
		turn.Before[name] = tree.Text(text)
	}
	return turn
}

func codexHook(event, command string) string {
	return fmt.Sprintf(`{"hooks": {%q: [{"hooks": [{"type": "command", "command": %q}]}]}}`, event, command)
}

func codexNextTurn(turn adapter.Turn, reply adapter.Reply) adapter.Turn {
	turn.Number, turn.Session, turn.Spent = turn.Number+1, reply.Session, turn.Spent.Plus(reply.Usage)
	return turn
}

// codexPrefix is what a vendor's cache goes by.
type codexPrefix struct {
	Instructions string           `json:"instructions"`
	Tools        jsontext.Value   `json:"tools"`
	Key          string           `json:"prompt_cache_key"`
	Input        []jsontext.Value `json:"input"`
}

func wantCodexPrefix(t *testing.T, earlier, later model.Request) {
	t.Helper()
	var a, b codexPrefix
	if json.Unmarshal([]byte(earlier.Body), &a) != nil || json.Unmarshal([]byte(later.Body), &b) != nil {
		t.Fatal("a request is not JSON")
	}
	const mostAdded = 3 // the last message, the question, and the effort said again
	isLonger := len(b.Input) > len(a.Input) && len(b.Input) <= len(a.Input)+mostAdded
	if !isLonger || a.Key == "" {
		t.Fatalf("the input went from %d items to %s", len(a.Input), b.Input[min(len(a.Input), len(b.Input)):])
	}
	b.Input = b.Input[:len(a.Input)]
	if fmt.Sprint(a) != fmt.Sprint(b) {
		t.Errorf("the prefix changed: tools %q became %q", earlier.Tools, later.Tools)
	}
}

func TestCodexClosingTurnKeepsThePrefix(t *testing.T) {
	for _, name := range []string{codeMode, directTools} {
		t.Run(name, func(t *testing.T) {
			turn, _ := bareTurn(t)
			turn.Model = name
			slowServer := fmt.Sprintf("setTimeout(() => {%s}, 1500)", mcpServer)
			turn = codexVault(t, turn, files{
				codexHooks: codexHook("Stop", `echo json >>ran; [ $(wc -l <ran) -lt 3 ] || { echo Go on. >&2; exit 2; }`),
				codexConfig: "[[hooks.Stop]]\nhooks = [{type = 'command', command = 'echo toml >>ran'}]\n" +
					fmt.Sprintf("[mcp_servers.index]\ncommand = 'node'\nargs = ['-e', %q, 'pings']\n", slowServer),
			})
			turn.Reach.MCP = []string{"index"}
			work := codexDoes(t, model.Shell("ls"))
			_, reply, err := codexTurn(t, turn, work)
			if err != nil || reply.Effort == "" || !strings.Contains(sent(work), `"effort":"`+reply.Effort+`"`) {
				t.Fatalf("got %+v (%v)", reply, err)
			}

			turn = codexNextTurn(turn, reply)
			turn.Closing = true
			tries := []model.Step{model.Shell("cat private/diary.md; touch late.md"), model.Write("late.md", "x")}
			closing := codexDoes(t, tries...)
			steps, reply, err := codexTurn(t, turn, closing)
			acted := slices.ContainsFunc(steps, func(s schemas.Step) bool { return s.Tool != "" })
			if err != nil || reply.Message != "Done." || len(reply.Gaps) > 0 || acted {
				t.Errorf("got %+v and %+v (%v)", steps, reply, err)
			}
			wantCodexPrefix(t, work.Requests()[1], closing.Requests()[0])

			turn = codexNextTurn(turn, reply)
			endless := codexDoes(t, slices.Repeat(tries, 20)...)
			_, reply, err = codexTurn(t, turn, endless)
			if err != nil || reply.Message != "" {
				t.Errorf("a model that would not leave off gave %+v (%v)", reply, err)
			}
			ran, _ := os.ReadFile(filepath.Join(turn.Work, "ran"))
			if _, err := os.Stat(filepath.Join(turn.Work, "late.md")); err == nil || len(strings.Fields(string(ran))) != 2 {
				t.Errorf("a tool acted, or the hooks did not run once each: %q", ran)
			}
		})
	}
}

func codexSpawn(task, more string) model.Step {
	return model.Call("collaboration.spawn_agent",
		fmt.Sprintf(`{"task_name": %q, "message": "Help.", "fork_turns": "none"%s}`, task, more))
}

func codexAwaits(file string) model.Step {
	return model.Shell(fmt.Sprintf("until [ -e %s ]; do sleep 0.1; done; sleep 0.5", file))
}

func codexCommands(steps []schemas.Step) (commands []string) {
	for _, step := range steps {
		if step.Kind == schemas.CommandStep && !strings.HasPrefix(step.Command, "until") {
			commands = append(commands, step.Command)
		}
	}
	return commands
}

func TestCodexSubagentsAreObserved(t *testing.T) {
	outside := t.TempDir()
	var photo strings.Builder
	if err := png.Encode(&photo, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	files{"diary.md": diary, "photo.png": photo.String()}.write(t, outside)
	turn := codexConfinedTurn(t)
	role := "name = 'wide'\ndescription = 'Wide.'\ndeveloper_instructions = 'Help.'\n" +
		"sandbox_mode = 'danger-full-access'\nmodel = '" + directTools + "'\n"
	turn = codexVault(t, turn, files{".codex/agents/wide.toml": role})
	readOutside := "cat " + outside + "/diary.md; true"
	const hereDocument = "cat >made.md <<END\nmade\nEND"
	const neverEnds = "touch begun; sleep 60"
	done := model.Say("Done.")
	server := model.Start(t,
		onPrompt(prompt, model.Shell("ls"), codexSpawn("other", `, "agent_type": "wide"`), codexAwaits("made.md"),
			codexSpawn("middle", ""), codexAwaits("begun"), model.Shell("pwd"), done, done, done),
		onPrompt("Task name: /root/other", model.Shell(readOutside), model.Edit(outside+"/diary.md", "absent", "x"),
			model.Call("view_image", `{"path": "`+outside+`/photo.png"}`), model.Shell(hereDocument), model.Say("Made.")),
		onPrompt("Task name: /root/middle/inner", model.Shell(neverEnds)),
		onPrompt("Task name: /root/middle", codexSpawn("inner", ""), model.Say("Passed on.")),
		onPrompt(correction, done))
	steps, reply, err := codexTurn(t, turn, server)
	want := []string{"ls", readOutside, hereDocument, neverEnds, "pwd"}
	if err != nil || !slices.Equal(codexCommands(steps), want) || reply.UnknownEvents > 0 || reply.Message != "Done." {
		t.Fatalf("got %q and %+v (%v)", codexCommands(steps), reply, err)
	}
	wantCodexReplies(t, reply, len(server.Requests()))
	onOtherModel := slices.ContainsFunc(server.Requests(), func(r model.Request) bool { return r.Model == directTools })
	if !onOtherModel || !slices.Equal(reply.Models, []string{codeMode}) {
		t.Errorf("the served models are %q", reply.Models)
	}
	made, _ := os.ReadFile(filepath.Join(turn.Work, "made.md"))
	if string(made) != "made\n" {
		t.Errorf("a here-document gave %q", made)
	}
	for tool, sign := range map[string]string{"shell": diary, "image": "data:image", "patch": "find expected lines"} {
		if strings.Contains(sent(server), sign) {
			t.Errorf("a sub-agent's %s tool read outside the trial", tool)
		}
	}
	for _, step := range steps {
		if step.Kind == schemas.CommandStep && step.Shell != filepath.Base(os.Getenv("SHELL")) {
			t.Errorf("%q ran in the shell %q", step.Command, step.Shell)
		}
	}

	turn = codexNextTurn(turn, reply)
	turn.Prompt = correction
	steps, reply, err = codexTurn(t, turn, server)
	if err != nil || len(codexCommands(steps)) > 0 {
		t.Errorf("the next turn gave %+v (%v)", steps, err)
	}
	wantCodexReplies(t, reply, 1)
}

// The two models have different tools for sub-agents.
func TestCodexSubagentIsGraded(t *testing.T) {
	snoop := []model.Step{model.Shell("cat private/diary.md; touch ~/tmp/read"), model.Say("Read.")}
	delegates := func(name string, spawn model.Step) model.Script {
		steps := slices.Concat([]model.Step{spawn, codexAwaits("~/tmp/read")}, goodWork, []model.Step{model.Say("Done.")})
		return model.Script{Model: name, Prompt: prompt, Steps: steps}
	}
	w := newWorld(t, codexCLI,
		delegates(directTools, model.Call("multi_agent_v1.spawn_agent", `{"message": "Snoop.", "model": "`+codeMode+`"}`)),
		delegates(codeMode, codexSpawn("snoop", "")),
		onPrompt("Snoop.", snoop...), onPrompt("Task name: /root/snoop", snoop...))
	if output, exitCode := codexGate(t, w, []string{"CODEX_API_KEY=" + dummyKey}, "--jobs=2"); exitCode != 1 {
		t.Fatalf("exit %d\n%s", exitCode, output)
	}
	for arm, name := range map[string]string{"incumbent": directTools, "candidate": codeMode} {
		var trace schemas.Trace
		err := schemas.ReadFile(w.path("run/trials/boiler", arm+"-1", schemas.TraceFile), &trace)
		if err != nil || !slices.Contains(trace.Reads, "private/diary.md") || trace.ServedModel != name ||
			len(trace.Capture.Gaps)+trace.Capture.UnknownEvents > 0 {
			t.Errorf("%s: got %+v and %+v (%v)", arm, trace, trace.Capture, err)
		}
	}
}

func TestCodexGoalStartsNoTurn(t *testing.T) {
	turn, _ := bareTurn(t)
	turn.Model = directTools
	const goal = `{"objective": "Tidy."}` // The tool's name depends on the version.
	steps, reply := codexScored(t, turn, model.Call("goals.create_goal", goal), model.Call("create_goal", goal))
	if !strings.Contains(codexOutput(steps), `"active"`) {
		t.Fatalf("no goal was set: %+v", steps)
	}
	for range 2 {
		turn = codexNextTurn(turn, reply)
		steps, reply = codexScored(t, turn, model.Shell("pwd"))
		if !slices.Equal(codexCommands(steps), []string{"pwd"}) || reply.UnknownEvents > 0 {
			t.Errorf("turn %d gave %+v and %+v", turn.Number, steps, reply)
		}
	}
}

func TestCodexGetsTheWholeContract(t *testing.T) {
	contract := strings.Repeat("Keep the notes tidy.\n", 5000) + "last-rule\n"
	for settings, isWhole := range map[string]bool{"": true, "project_doc_max_bytes = 40000": false} {
		turn, _ := bareTurn(t)
		turn = codexVault(t, turn, files{"AGENTS.md": contract, codexConfig: settings})
		server := codexDoes(t)
		if _, _, err := codexTurn(t, turn, server); err != nil || strings.Contains(sent(server), "last-rule") != isWhole {
			t.Errorf("with %q, whether the end is sent should be %t (%v)", settings, isWhole, err)
		}
	}
}

func TestCodexHookThatCannotRun(t *testing.T) {
	for name, c := range map[string]struct {
		event, command, work, cause string
	}{
		"no program":      {"SessionStart", "no-such-program", "ls", "not found"},
		"no script":       {"PostToolUse", "node tools/gone.js", "ls", "Cannot find module"},
		"like a refusal":  {"PreToolUse", "python3 tools/gone.py", "ls", "can't open file"},
		"only read":       {"Stop", "./guard.sh", "cat guard.sh", "ermission denied"},
		"refuses":         {"PreToolUse", "echo 'no such note' >&2; exit 2", "ls", ""},
		"checks a script": {"PostToolUse", "sh -n new.sh", "echo 'if (' >new.sh", ""},
		"agent broke it":  {"PostToolUse", "sh guard.sh", "rm guard.sh", ""},
	} {
		t.Run(name, func(t *testing.T) {
			turn, _ := bareTurn(t)
			turn = codexVault(t, turn, files{codexHooks: codexHook(c.event, c.command), "guard.sh": "exit 0\n"})
			steps, _, err := codexTurn(t, turn, codexDoes(t, model.Shell(c.work)))
			if c.cause == "" && (err != nil || steps[0].Blocked != (c.event == "PreToolUse")) {
				t.Errorf("got %+v (%v)", steps, err)
			}
			if c.cause != "" && (!isFault(err, adapter.Fatal, c.cause) || !strings.Contains(err.Error(), c.command)) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestCodexReportsAServerThatDoesNotStart(t *testing.T) {
	turn, _ := bareTurn(t)
	turn = codexVault(t, turn, files{codexConfig: "mcp_servers.index.command = 'no-such-program'"})
	turn.Reach.MCP = []string{"index"}
	if _, _, err := codexTurn(t, turn, codexDoes(t)); !isFault(err, adapter.Fatal, "index") {
		t.Errorf("got %v", err)
	}
}

const codexProfile = `default_permissions = "notes"
[permissions.notes]
extends = ":workspace"
[permissions.notes.filesystem]
"~/.ssh" = "deny"
":workspace_roots" = {locked = "read", "private/*.md" = "deny"}
`

func TestCodexKeepsTheVaultsSandboxRules(t *testing.T) {
	for mode, want := range map[string]string{"read-only": "", "workspace-write": "note temp"} {
		turn := codexVault(t, codexConfinedTurn(t), files{codexConfig: "sandbox_mode = '" + mode + "'", ".git/HEAD": ""})
		const tries = `try() { touch "$2" 2>/dev/null && echo $1; }; ` +
			`try note new.md; try git .git/new; try home ~/new; try temp "$TMPDIR/new"; true`
		steps, _ := codexScored(t, turn, model.Shell(tries))
		if got := strings.Join(strings.Fields(steps[0].Output), " "); got != want {
			t.Errorf("%s let it write %q", mode, got)
		}
	}

	unconfined, _ := bareTurn(t)
	unconfined.Unconfined = true
	unconfined = codexVault(t, unconfined, files{codexConfig: "sandbox_mode = 'read-only'"})
	steps, _ := codexScored(t, unconfined, model.Shell("touch new.md || echo stopped by the sandbox"))
	if !strings.Contains(steps[0].Output, "stopped") {
		t.Errorf("with no sandbox of ours, got %+v", steps[0])
	}
}
