package canary

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

// scriptedAgent is a script that plays an agent. It changes the vault, and logs that in the form that a CLI does.
type scriptedAgent struct {
	*world
	model, dir string
	isCodex    bool
	// omitsOriginal leaves out of Claude Code's log the text that an edit found.
	omitsOriginal bool
	log           string
	calls         int
}

func (w *world) claude(model string) *scriptedAgent { return w.claudeIn(w.options.Vault, model) }

func (w *world) claudeIn(dir, model string) *scriptedAgent {
	a := &scriptedAgent{world: w, model: model, dir: dir}
	a.log = filepath.Join(os.Getenv("CLAUDE_CONFIG_DIR"), "projects", "vault", model+".jsonl")
	writeFile(w.t, a.log, "")
	a.claudeRow("user", `"message":{"role":"user","content":"Go."}`)
	return a
}

func (w *world) codex(model string) *scriptedAgent {
	a := &scriptedAgent{world: w, model: model, dir: w.options.Vault, isCodex: true}
	a.log = filepath.Join(os.Getenv("CODEX_HOME"), "sessions", "2030", "01", "07", "rollout-"+model+".jsonl")
	writeFile(w.t, a.log, "")
	a.codexRow("session_meta", `"id":%s,"history_mode":"paginated","cwd":%s`, quoted("codex-"+model), quoted(a.dir))
	a.codexRow("event_msg", `"type":"task_started"`)
	a.codexRow("turn_context", `"cwd":%s,"model":%s`, quoted(a.dir), quoted(model))
	return a
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

func (a *scriptedAgent) addRow(row string) { writeFile(a.t, a.log, readFile(a.t, a.log)+row+"\n") }

func (a *scriptedAgent) claudeRow(kind, members string) {
	a.addRow(fmt.Sprintf(`{"type":%q,"sessionId":%q,"cwd":%q,"timestamp":%q,%s}`, kind, a.model, a.dir, monday, members))
}

func (a *scriptedAgent) codexRow(kind, payload string, values ...any) {
	a.addRow(fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, monday, kind, fmt.Sprintf(payload, values...)))
}

func (a *scriptedAgent) codexItem(members string) {
	a.calls++
	a.codexRow("event_msg", `"type":"item_completed","started_at_ms":1894006800000,"item":{"id":"i%d",%s}`,
		a.calls, members)
}

func (a *scriptedAgent) reply(block string) {
	a.calls++
	a.claudeRow("assistant", fmt.Sprintf(`"message":{"id":"m%d","model":%q,"content":[%s]}`, a.calls, a.model, block))
}

// call logs a call of one of Claude Code's tools. Input and details are JSON.
func (a *scriptedAgent) call(tool, input, output, details string) {
	id := fmt.Sprint("call", a.calls)
	a.reply(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}`, id, tool, input))
	result := fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":%s}`, id, quoted(output))
	a.claudeRow("user", `"message":{"role":"user","content":[`+result+`]},"toolUseResult":`+details)
}

func (a *scriptedAgent) run(command string) {
	a.t.Helper()
	shell := exec.Command("sh", "-c", command)
	shell.Dir = a.dir
	output, err := shell.Output()
	check(a.t, err)
	if a.isCodex {
		a.codexItem(fmt.Sprintf(`"type":"CommandExecution","command":["/bin/bash","-lc",%s],"cwd":%q,`+
			`"status":"completed","aggregated_output":%s,"exit_code":0`,
			quoted(command), "file://"+a.dir, quoted(string(output))))
		return
	}
	a.call("Bash", `{"command":`+quoted(command)+`}`, string(output), `{"interrupted":false}`)
}

// delegate has a sub-agent of Claude Code's do some work, with a smaller model.
func (a *scriptedAgent) delegate(work func(subagent *scriptedAgent)) {
	subagent := *a
	subagent.model = "small"
	subagent.log = filepath.Join(strings.TrimSuffix(a.log, ".jsonl"), "subagents", "agent-a1.jsonl")
	writeFile(a.t, subagent.log, "")
	work(&subagent)
	subagent.finish()
	inSidechain := strings.NewReplacer(`"sessionId":"small"`, `"isSidechain":true,"sessionId":`+quoted(a.model))
	writeFile(a.t, subagent.log, inSidechain.Replace(readFile(a.t, subagent.log)))
	a.call("Agent", `{"prompt":"Tidy."}`, "Done.", `{"agentId":"a1"}`)
}

func (a *scriptedAgent) text(name string) string { return readFile(a.t, a.path(name)) }

func (a *scriptedAgent) original(name string) string {
	data, err := os.ReadFile(a.path(name))
	if err != nil || a.omitsOriginal {
		return `{"originalFile":null}`
	}
	return `{"originalFile":` + quoted(string(data)) + `}`
}

// save writes a whole file.
func (a *scriptedAgent) save(name, text string) {
	if a.isCodex {
		a.patch(name, `"type":"add","content":`+quoted(text))
	} else {
		a.call("Write", fmt.Sprintf(`{"file_path":%q,"content":%s}`, a.path(name), quoted(text)), "", a.original(name))
	}
	a.write(name, text)
}

// replace changes whole lines of a file.
func (a *scriptedAgent) replace(name, old, with string) {
	before := a.text(name)
	after := strings.Replace(before, old, with, 1)
	if a.isCodex {
		a.patch(name, `"type":"update","move_path":null,"unified_diff":`+quoted(oneHunk(before, after)))
	} else {
		input := fmt.Sprintf(`{"file_path":%q,"old_string":%s,"new_string":%s}`, a.path(name), quoted(old), quoted(with))
		a.call("Edit", input, "", a.original(name))
	}
	a.write(name, after)
}

func (a *scriptedAgent) patch(name, change string) {
	a.codexItem(fmt.Sprintf(`"type":"FileChange","status":"completed","changes":{%q:{%s}}`, a.path(name), change))
}

// oneHunk is a unified diff with one line of context, as Codex logs it.
func oneHunk(before, after string) string {
	was, is := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	start := 0
	for was[start] == is[start] {
		start++
	}
	wasEnd, isEnd := len(was), len(is)
	for wasEnd > start && isEnd > start && was[wasEnd-1] == is[isEnd-1] {
		wasEnd, isEnd = wasEnd-1, isEnd-1
	}
	marked := func(mark string, lines ...string) (text string) {
		for _, line := range lines {
			if line != "" {
				text += mark + line
			}
		}
		return text
	}
	first := max(start-1, 0)
	return fmt.Sprintf("@@ -%d,%d +%[1]d,%[3]d @@\n", first+1, wasEnd-first, isEnd-first) +
		marked(" ", was[first:start]...) + marked("-", was[start:wasEnd]...) + marked("+", is[start:isEnd]...) +
		marked(" ", was[wasEnd])
}

func (a *scriptedAgent) finish() {
	if a.isCodex {
		a.codexItem(`"type":"AgentMessage","content":[{"type":"Text","text":"Done."}]`)
		a.codexRow("event_msg", `"type":"task_complete"`)
	} else {
		a.reply(`{"type":"text","text":"Done."}`)
	}
}
