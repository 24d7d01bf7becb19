package agentlog_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
)

const (
	codexLogs    = ".codex/sessions/2030/01/07/"
	codexArchive = ".codex/archived_sessions/"
	claudeLog    = ".claude/projects/vault/s.jsonl"
	workflowRun  = ".claude/projects/vault/s/subagents/workflows/wf_1/"
)

// logs maps paths in a home folder to their rows. In them, ~ is that folder and NOW is a time within the task.
type logs map[string]string

// newHome writes the logs to a new home folder, beside a vault.
func newHome(t *testing.T, files logs) (home string) {
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("CODEX_HOME", "")
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	files["Café/note.md"] = ""
	fill := strings.NewReplacer("~", filepath.ToSlash(home), "NOW", "2030-01-07T09:00:00Z")
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(fill.Replace(text)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

// readTask reads the named logs, or else those that are found.
func readTask(t *testing.T, home string, named ...string) (account *agentlog.Account, transcript string) {
	t.Helper()
	roots := []string{filepath.Join(home, "Café")}
	var paths []string
	for _, name := range named {
		paths = append(paths, filepath.Join(home, name))
	}
	if named == nil {
		paths = agentlog.Find(roots, time.Now().Add(-time.Hour))
	}
	// As under a test's clock, the task has a span by each clock.
	day := time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)
	spans := []agentlog.Span{{From: time.Now().Add(-time.Hour), To: time.Now()}, {From: day, To: day.AddDate(0, 0, 1)}}
	var steps bytes.Buffer
	account, err := agentlog.Read(paths, named != nil, roots, spans, &steps)
	if err != nil {
		t.Fatal(err)
	}
	return account, strings.ReplaceAll(steps.String(), home, "~")
}

func codexRow(kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"NOW","type":%q,"payload":{%s}}`+"\n", kind, payload)
}

func codexItem(item string) string {
	return codexRow("event_msg", `"type":"item_completed","item":{`+item+`}`)
}

// codexThread is a thread in the middle of a turn, in which it has run the command "echo ID".
func codexThread(id, dir, model, origin string) string {
	return codexRow("session_meta", fmt.Sprintf(`"id":%q,"cwd":%q,"history_mode":"paginated",%s`, id, dir, origin)) +
		codexRow("event_msg", `"type":"task_started"`) +
		codexRow("turn_context", fmt.Sprintf(`"cwd":%q,"model":%q`, dir, model)) +
		codexItem(`"type":"UserMessage","content":"Prompt of `+id+`."`) +
		codexItem(`"type":"CommandExecution","command":["sh","-c","echo `+id+`"],"exit_code":0`)
}

func childOf(parent string) string {
	return `"source":{"subagent":{"thread_spawn":{"parent_thread_id":"` + parent + `"}}}`
}

func spawns(id string) string {
	return codexItem(`"type":"SubAgentActivity","kind":"started","agent_thread_id":"` + id + `"`)
}

func spawnCall(id, output string) string {
	return codexRow("response_item", `"type":"function_call","name":"spawn_agent","call_id":"`+id+`"`) +
		codexRow("response_item", fmt.Sprintf(`"type":"function_call_output","call_id":%q,"output":%q`, id, output))
}

var (
	turnEnds = codexRow("event_msg", `"type":"task_complete"`)
	parent   = codexThread("top", "~/Café", "new", `"source":"cli"`)
	child    = codexThread("kid", "/elsewhere", "old", childOf("top"))
)

func checkGap(t *testing.T, account *agentlog.Account, want string) {
	t.Helper()
	if gaps := strings.Join(account.Gaps, "\n"); (gaps == "") != (want == "") || !strings.Contains(gaps, want) {
		t.Errorf("got the gaps %q, want %q", gaps, want)
	}
}

func TestCodexFamilyIsFoundOrBroughtAlong(t *testing.T) {
	home := newHome(t, logs{
		codexArchive + "rollout-top.jsonl": parent + spawns("kid") + turnEnds,
		codexLogs + "rollout-kid.jsonl":    child + spawns("tot") + turnEnds,
		codexArchive + "rollout-tot.jsonl": codexThread("tot", "/far", "old", childOf("kid")) + turnEnds,
		codexLogs + "rollout-other.jsonl":  codexThread("other", "/far", "old", childOf("stranger")) + turnEnds,
		codexLogs + "rollout-review.jsonl": codexThread("review", "~/Café", "old", `"source":{"subagent":"review"}`),
		codexLogs + "rollout-title.jsonl":  codexThread("title", "~/Café", "old", `"thread_source":"thread_title"`),
		codexLogs + "rollout-guard.jsonl": codexThread("guard", "~/Café", "old",
			`"parent_thread_id":"top","source":{"subagent":{"other":"guardian"}}`),
	})
	oldPath := codexLogs + "rollout-top.jsonl"
	for _, named := range [][]string{nil, {oldPath}, {codexLogs + "rollout-kid.jsonl", oldPath}} {
		account, transcript := readTask(t, home, named...)
		checkGap(t, account, "")
		if !slices.Equal(account.Models, []string{"new"}) || !slices.Equal(account.Prompts, []string{"Prompt of top."}) {
			t.Errorf("naming %q gave the models %q and the prompts %q", named, account.Models, account.Prompts)
		}
		if len(account.Logs) != 3 || !strings.Contains(transcript, "echo tot") || len(account.Notes) > 0 {
			t.Errorf("naming %q gave the logs %q and the notes %q", named, account.Logs, account.Notes)
		}
	}
}

func TestEachCodexSubagentNeedsItsWholeLog(t *testing.T) {
	const unnamed = `{"task_name":"/root/a"}`
	for name, test := range map[string]struct{ calls, child, gap string }{
		"one of two is missing": {spawns("kid") + spawns("lost"), child + turnEnds, "thread lost"},
		"at work":               {spawns("kid"), child, "still at work"},
		"interrupted":           {spawns("kid"), child + codexRow("event_msg", `"type":"turn_aborted"`), ""},
		"damaged":               {spawns("kid"), child + "{\"type\n" + turnEnds, "damaged"},
		"named by the result":   {spawnCall("1", `{"agent_id":"lost"}`), child + turnEnds, "thread lost"},
		"refused":               {spawnCall("1", "agent thread limit reached"), "", ""},
		"unnamed":               {spawnCall("1", unnamed), child + turnEnds, ""},
		"two unnamed":           {spawnCall("1", unnamed) + spawnCall("2", unnamed), child + turnEnds, "log of its own"},
		"named and unnamed":     {spawns("kid") + spawnCall("2", unnamed), child + turnEnds, "log of its own"},
	} {
		t.Run(name, func(t *testing.T) {
			account, _ := readTask(t, newHome(t, logs{
				codexLogs + "rollout-top.jsonl": parent + test.calls + turnEnds,
				codexLogs + "rollout-kid.jsonl": test.child,
			}))
			checkGap(t, account, test.gap)
		})
	}
}

func TestForkedHistoryIsNotTheSubagents(t *testing.T) {
	forked := codexThread("kid", "~/Café", "new", childOf("top")+`,"subagent_history_start_ordinal":9`)
	opening, own, _ := strings.Cut(forked, "\n")
	replay := strings.ReplaceAll(parent+spawnCall("1", ""), `{"timestamp"`, `{"ordinal":8,"timestamp"`)
	account, transcript := readTask(t, newHome(t, logs{codexLogs + "kid.jsonl": opening + "\n" + replay + own + turnEnds}))
	checkGap(t, account, "")
	if strings.Contains(transcript, "echo top") || !strings.Contains(transcript, "echo kid") {
		t.Errorf("got the steps %s", transcript)
	}
}

func TestSubagentIsTakenWholeOnlyWithItsParent(t *testing.T) {
	earlier := strings.NewReplacer("NOW", "2020-01-01T00:00:00Z")
	for parentsLog, want := range map[string]int{parent: 1, earlier.Replace(parent): 2} {
		home := newHome(t, logs{"a.jsonl": parentsLog, "b.jsonl": earlier.Replace(child + turnEnds)})
		if account, _ := readTask(t, home, "a.jsonl"); len(account.Logs) != want {
			t.Errorf("got the logs %q, want %d", account.Logs, want)
		}
	}
}

// claudeCall is a call of the main agent's or of a sub-agent's, its result, and the last word.
func claudeCall(dir, model, tool, input, details string) string {
	head := fmt.Sprintf(`{"timestamp":"NOW","sessionId":"s","cwd":%q,"isSidechain":%t,`, dir, model != "new")
	reply := head + `"type":"assistant","message":{"model":"` + model + `","content":[%s]}}` + "\n"
	return fmt.Sprintf(reply, `{"type":"tool_use","id":"1","name":"`+tool+`","input":`+input+`}`) +
		head + `"type":"user","toolUseResult":` + details +
		`,"message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}}` + "\n" +
		fmt.Sprintf(reply, `{"type":"text","text":"Done."}`)
}

func TestWorkflowNeedsEveryAgentsLog(t *testing.T) {
	entry := func(kind, agent string) string { return fmt.Sprintf(`{"type":%q,"agentId":%q}`+"\n", kind, agent) }
	done := entry("started", "a") + entry("result", "a")
	for name, test := range map[string]struct {
		journal, gap string
		stopped      bool
	}{
		"finished":         {journal: done},
		"a log is missing": {journal: done + entry("started", "b") + entry("result", "b"), gap: "a workflow ran"},
		"at work":          {journal: entry("started", "a"), gap: "still at work"},
		"stopped":          {journal: entry("started", "a"), stopped: true},
		"an empty journal": {gap: "a workflow ran"},
		"a torn journal":   {journal: done + `{"type":"star`, gap: "a workflow ran"},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t, logs{
				claudeLog:                     claudeCall("~/Café", "new", "Workflow", "{}", `{"runId":"wf_1"}`),
				workflowRun + "agent-a.jsonl": claudeCall("/elsewhere", "old", "Read", `{"file_path":"a.md"}`, "null"),
				workflowRun + "journal.jsonl": test.journal,
			})
			if test.stopped {
				summary := fstest.MapFS{"workflows/wf_1.json": {}}
				if err := os.CopyFS(filepath.Join(home, strings.TrimSuffix(claudeLog, ".jsonl")), summary); err != nil {
					t.Fatal(err)
				}
			}
			for _, named := range [][]string{nil, {claudeLog}} {
				account, transcript := readTask(t, home, named...)
				checkGap(t, account, test.gap)
				if !slices.Equal(account.Models, []string{"new"}) || !strings.Contains(transcript, "a.md") {
					t.Errorf("naming %q gave the models %q and the steps %s", named, account.Models, transcript)
				}
			}
		})
	}
}

func TestSubagentInTheBackgroundMustHaveFinished(t *testing.T) {
	finished := claudeCall("~/Café", "old", "Read", `{"file_path":"a.md"}`, "null")
	calling, _, _ := strings.Cut(finished, "\n")
	for subagentsLog, gap := range map[string]string{finished: "", calling: "still at work"} {
		account, _ := readTask(t, newHome(t, logs{
			claudeLog: claudeCall("~/Café", "new", "Agent", "{}", `{"agentId":"a","status":"async_launched"}`),
			".claude/projects/vault/s/subagents/agent-a.jsonl": subagentsLog,
		}))
		checkGap(t, account, gap)
	}
}

func TestVaultInAnotherSpelling(t *testing.T) {
	home := newHome(t, logs{claudeLog: claudeCall("~/café/sub", "new", "Read", `{"file_path":"~/CAFE\u0301/a.md"}`, "{}")})
	if _, transcript := readTask(t, home); !strings.Contains(transcript, `"~/Café/a.md"`) {
		t.Errorf("got the steps %s", transcript)
	}
	if err := os.Mkdir(filepath.Join(home, "café"), 0o755); err != nil {
		t.Skip("this disk does not mind case")
	}
	if account, _ := readTask(t, home); len(account.Logs) > 0 {
		t.Errorf("another folder's log was taken: %q", account.Logs)
	}
}
