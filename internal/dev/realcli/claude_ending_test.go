//go:build realcli

package realcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/adapter/sandbox"
	model "github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/schemas"
)

var claudeOverflow = model.Fail(400, "prompt is too long: 250000 tokens > 200000 maximum")

// claudeImports reads the log that a turn left.
func claudeImports(t *testing.T, turn adapter.Turn) (adapter.Reply, error) {
	t.Helper()
	t.Chdir(turn.Home)
	logs, _ := filepath.Glob(".claude/projects/*/*.jsonl")
	if len(logs) != 1 {
		t.Fatalf("got the logs %q", logs)
	}
	log, err := os.Open(logs[0])
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	return claude.New().Read(adapter.Turn{}, adapter.Output{Stdout: log}, func(schemas.Step) {})
}

func TestClaudeEndsEarly(t *testing.T) {
	ends := map[schemas.EarlyEnd]model.Step{schemas.Refusal: model.Refuse(), schemas.ContextOverflow: claudeOverflow}
	for want, step := range ends {
		turn, _ := bareTurn(t)
		server := model.Start(t, model.Script{Prompt: prompt, Steps: []model.Step{step, model.Say("Done after all.")}})
		_, reply, err := play(t, turn, claudeCLI.env(server.URL))
		if err != nil || reply.EndedBy != want || reply.UnknownEvents != 0 {
			t.Errorf("want %s, got %+v and %v", want, reply, err)
		}
		reply, err = claudeImports(t, turn)
		if err != nil || reply.EndedBy != want || reply.UnknownEvents != 0 {
			t.Errorf("want %s from the log, got %+v and %v", want, reply, err)
		}
	}
}

func TestClaudeCompacts(t *testing.T) {
	run := func(summary model.Step) (adapter.Reply, error) {
		turn, _ := bareTurn(t)
		server := model.Start(t,
			model.Script{Prompt: "half way", Steps: slices.Repeat([]model.Step{model.Say("Done.")}, 3)},
			model.Script{Prompt: "<summary>", Steps: []model.Step{summary}},
			model.Script{Prompt: prompt, Steps: []model.Step{model.Shell("true"), model.Shell("true"), claudeOverflow}})
		_, reply, err := play(t, turn, claudeCLI.env(server.URL))
		return reply, err
	}
	reply, err := run(model.Say("<summary>half way</summary>"))
	if err != nil || reply.EndedBy != "" || reply.Message != "Done." {
		t.Errorf("a recovery gave %+v and %v", reply, err)
	}
	_, err = run(model.Fail(529, "overloaded"))
	if !isFault(err, adapter.Transient, "529") {
		t.Errorf("an outage gave %v", err)
	}
}

func TestClaudeSubagentEndsEarly(t *testing.T) {
	run := func(step model.Step) (adapter.Reply, error) {
		turn, _ := bareTurn(t)
		turn.Tools = []string{"Agent"}
		server := model.Start(t,
			model.Script{Prompt: prompt, Steps: []model.Step{model.Delegate("Look around."), model.Say("Done.")}},
			model.Script{Prompt: "Look around.", Steps: []model.Step{step}})
		_, reply, err := play(t, turn, claudeCLI.env(server.URL))
		return reply, err
	}
	for _, step := range []model.Step{model.Refuse(), claudeOverflow} {
		reply, err := run(step)
		if err != nil || reply.EndedBy != "" || reply.Message != "Done." {
			t.Errorf("got %+v and %v", reply, err)
		}
	}
	_, err := run(model.Fail(400, "no such parameter"))
	if !isFault(err, adapter.Fatal, "no such parameter") {
		t.Errorf("a permanent error gave %v", err)
	}
}

func TestClaudePermanentError(t *testing.T) {
	for answered := range 2 {
		turn, _ := bareTurn(t)
		steps := append(slices.Repeat([]model.Step{model.Shell("true")}, answered), model.Fail(400, "no such parameter"))
		server := model.Start(t, model.Script{Prompt: prompt, Steps: steps})
		_, reply, err := play(t, turn, claudeCLI.env(server.URL))
		if !isFault(err, adapter.Fatal, "no such parameter") {
			t.Errorf("got %v", err)
		}
		usage := reply.Usage
		if answered == 0 && usage != (schemas.Usage{}) {
			t.Errorf("no reply used %+v", usage)
		}
		if answered == 1 && (usage.CostUSD == nil || usage.Tokens.Total() != tokensPerReply) {
			t.Errorf("one reply used %+v", usage)
		}
	}
}

func TestClaudeCountsATurnCutShort(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		turn, _ := bareTurn(t)
		turn.Tools = []string{"Agent", "Bash"}
		server := model.Start(t,
			model.Script{Prompt: "Look around.", Steps: []model.Step{model.Shell("true"), model.Say("Looked.")}},
			model.Script{Prompt: correction, Steps: []model.Step{
				model.Delegate("Look around."), model.Shell("sleep 1; touch waiting; sleep 3"), model.Say("Too late."),
			}},
			model.Script{Prompt: prompt, Steps: []model.Step{model.Say("Done.")}})
		_, first, err := play(t, turn, claudeCLI.env(server.URL))
		if err != nil {
			t.Fatal(err)
		}
		turn.Number, turn.Prompt, turn.Session, turn.Spent = 2, correction, first.Session, first.Usage
		reply, err := claudeRunsWith(t, turn, server, func(command *exec.Cmd) (timedOut bool, err error) {
			err = command.Start()
			if err != nil {
				return false, err
			}
			awaitClaudeFile(filepath.Join(turn.Work, "waiting"))
			return true, command.Process.Signal(signal)
		})
		if err != nil || reply.Usage.Tokens == nil || reply.Usage.Tokens.Total() != 4*tokensPerReply {
			t.Fatalf("%v gave %+v and %v", signal, reply.Usage.Tokens, err)
		}
		// Only a CLI that is given time to exit records its cost.
		cost := reply.Usage.CostUSD
		if (cost != nil) != (signal == syscall.SIGTERM) || cost != nil && int(*cost / *first.Usage.CostUSD + 0.5) != 4 {
			t.Errorf("%v gave the cost %v", signal, cost)
		}
	}
}

func awaitClaudeFile(path string) {
	for range 600 {
		_, err := os.Stat(path)
		if err == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// claudeRunsWith plays a turn whose process the test starts itself.
func claudeRunsWith(
	t *testing.T, turn adapter.Turn, server *model.Server, start func(*exec.Cmd) (bool, error),
) (adapter.Reply, error) {
	t.Helper()
	command := turnCommand(t, claude.New(), turn, claudeCLI.env(server.URL))
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	timedOut, err := start(command)
	if err != nil {
		t.Fatal(err)
	}
	_ = command.Wait()
	return claude.New().Read(turn, adapter.Output{
		Stdout: strings.NewReader(stdout.String()), Stderr: strings.NewReader(stderr.String()),
		ExitCode: command.ProcessState.ExitCode(), TimedOut: timedOut,
	}, func(schemas.Step) {})
}

// The CLI's sandbox cannot mount anything under Landlock, and finds that out only with its first command.
func TestClaudeSandboxThatBreaks(t *testing.T) {
	_, err := sandbox.Version()
	if err != nil {
		t.Skip(err)
	}
	turn := claudeConfined(t)
	server := model.Start(t, model.Script{Prompt: prompt, Steps: []model.Step{model.Shell("ls"), model.Say("I cannot.")}})
	_, err = claudeRunsWith(t, turn, server, func(command *exec.Cmd) (timedOut bool, err error) {
		policy := sandbox.NewPolicy(sandbox.Access{Ports: []int{claudePort(server)}})
		return false, policy.Start(command, turn.Home, turn.Home)
	})
	if !isFault(err, adapter.Transient, "bwrap: ") {
		t.Errorf("got %v", err)
	}
}

func claudePort(server *model.Server) int {
	port, _ := strconv.Atoi(server.URL[strings.LastIndex(server.URL, ":")+1:])
	return port
}

func TestClaudeSandboxIsNotBrokenByWords(t *testing.T) {
	turn := claudeConfined(t)
	files{"log.md": "bwrap: setting up uid map: Permission denied\n"}.write(t, turn.Work)
	claudePlays(t, turn, nil, model.Shell("touch /etc/denied"), model.Shell("if ("), model.Shell("cat log.md >&2; exit 1"))
}

func TestClaudeShowsEveryModel(t *testing.T) {
	turn, _ := bareTurn(t)
	turn.Prompt = "/tidy"
	skill := "---\ndescription: Tidies.\nmodel: script-third\n---\n" + prompt
	files{".claude/skills/tidy/SKILL.md": skill}.write(t, turn.Work)
	server := model.Start(t, model.Script{Prompt: prompt, Steps: []model.Step{model.Say("Done.")}})
	_, reply, err := play(t, turn, claudeCLI.env(server.URL))
	if err != nil || !slices.Equal(reply.Models, []string{"script-third"}) {
		t.Errorf("a skill that picks its model gave %q and %v", reply.Models, err)
	}
}
