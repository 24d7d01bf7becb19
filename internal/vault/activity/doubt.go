package activity

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// doubt is where the steps may have changed more than they show. Its paths are folded.
type doubt struct {
	anywhere bool
	files    map[string]bool
	// prefixes and folders are as in [shell.Reach].
	prefixes, folders map[string]bool
	// operands counts how often a path was one. Followed counts, for a file, the times when its change was followed.
	operands, followed map[string]int
	// listed holds the folders in which a command may have picked up, or put, a file that others had just made.
	listed map[string]bool
}

func newDoubt() doubt {
	return doubt{
		files:    map[string]bool{},
		prefixes: map[string]bool{},
		operands: map[string]int{},
		followed: map[string]int{},
		folders:  map[string]bool{},
		listed:   map[string]bool{},
	}
}

func (d *doubt) addFiles(names ...string) { addFolded(d.files, names) }

func addFolded(set map[string]bool, names []string) {
	for _, name := range names {
		set[glob.Fold(name)] = true
	}
}

// DoubtEverything is for steps of which some may be missing.
func (w *Work) DoubtEverything() { w.doubt.anywhere = true }

// MayHaveChanged reports whether the steps may have changed a path in a way that they do not show.
func (w *Work) MayHaveChanged(name string) bool {
	d, folded := w.doubt, glob.Fold(name)
	if d.anywhere || d.files[folded] {
		return true
	}
	for end := range len(folded) + 1 {
		if d.prefixes[folded[:end]] {
			return true
		}
	}
	mayBeUnlisted := d.listed[path.Dir(folded)] && w.before[name].Kind == tree.Absent && !w.Wrote(name)
	return mayBeUnlisted || timesNamed(d.operands, folded) > d.followed[folded]
}

// timesNamed adds up the counts of a path and of the folders above it.
func timesNamed(counts map[string]int, name string) int {
	times := counts[name]
	for _, folder := range glob.Above(name) {
		times += counts[folder]
	}
	return times
}

// addOperands is for one command, and the files that it is known to have written.
func (d *doubt) addOperands(operands, written []string) {
	counts := map[string]int{}
	for _, name := range operands {
		counts[glob.Fold(name)]++
		d.operands[glob.Fold(name)]++
	}
	followed := map[string]bool{}
	addFolded(followed, written)
	for name := range followed {
		d.followed[name] += timesNamed(counts, name)
	}
}

// MayHaveChangedFolder reports whether the steps may have made or removed a folder.
func (w *Work) MayHaveChangedFolder(name string) bool {
	return w.doubt.folders[glob.Fold(name)] || w.MayHaveChanged(name)
}

func (w *Work) noteDoubts(step schemas.Step, actions []Action) {
	switch {
	case step.Blocked:
	case step.Kind == schemas.CommandStep:
		w.noteReach(step, actions)
	case step.Kind == schemas.ToolStep:
		w.doubt.anywhere = w.doubt.anywhere || !w.changesNoFile(step)
	case step.Failed && step.Tool == patchTool: // It may have got part of the way.
		for _, name := range step.Paths {
			w.doubt.addFiles(w.reader.vault.Resolve(name, w.reader.Resolve(step.Dir)))
		}
	}
	for _, action := range actions {
		for _, name := range action.Written() {
			addFolded(w.doubt.folders, glob.Above(name))
		}
	}
}

func (w *Work) noteReach(step schemas.Step, actions []Action) {
	var effects []shell.Effect
	var touched []string
	for _, action := range actions {
		if action.Op == shell.Run && slices.Contains(w.tools, action.Path) {
			continue
		}
		effects = append(effects, action.Effect)
		touched = append(touched, action.Written()...)
	}
	reach := w.reader.vault.TakeReach(step.Command, effects)
	d := &w.doubt
	d.anywhere = d.anywhere || reach.Anywhere || len(step.Command) >= schemas.LongestCommand
	d.addOperands(reach.Operands, touched)
	addFolded(d.folders, reach.Folders)
	for _, name := range slices.Concat(reach.Folders, reach.Operands) {
		addFolded(d.folders, glob.Above(name))
	}
	for _, prefix := range reach.Prefixes {
		d.prefixes[strings.TrimSuffix(glob.Fold(prefix+"_"), "_")] = true // Folding would drop a last slash.
		addFolded(d.folders, glob.Above(prefix+"_"))
	}
	if reach.Lists {
		for _, name := range slices.Concat(touched, reach.Operands) {
			d.listed[path.Dir(glob.Fold(name))] = true
		}
	}
}

// doubtRespelt is for a disk that tells cases apart. The steps were followed as if it did not.
func (w *Work) doubtRespelt() {
	written := map[string]string{}
	for name := range w.drafts {
		written[glob.Fold(name)] = name
	}
	for name := range w.after {
		if w.before[name].Kind != tree.Absent || w.Wrote(name) {
			continue
		}
		other, isWritten := written[glob.Fold(name)]
		if isWritten {
			delete(w.drafts, other)
			w.doubt.addFiles(name)
		}
	}
}

// Codex's names for two of its tools.
const (
	patchTool  = "apply_patch"
	scriptTool = "exec"
)

// harmlessTools are those of Claude Code and Codex that change no file of a vault.
// A log has a gap where it lacks what a sub-agent did, or what was typed into a command.
var harmlessTools = []string{
	"TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "TaskOutput", "TaskStop", "BashOutput",
	"KillShell", "WebSearch", "WebFetch", "ToolSearch", "LS", "NotebookRead", "AskUserQuestion", "EnterPlanMode",
	"ExitPlanMode", "Agent", "Task", "Workflow", "StructuredOutput", "ListAgents", "SendMessage", "ReportFindings",
	"CronList", "CronDelete", "ScheduleWakeup", "ExitWorktree",
	"update_plan", "view_image", "request_user_input", "wait", "write_stdin", "spawn_agent", "wait_agent", "close_agent",
	"followup_task", "send_message", "send_input", "interrupt_agent", "resume_agent", "list_agents", "list_agent_models",
	"sleep", "web_search", "web__run", "curr_time", "clock__curr_time", "create_goal", "get_goal", "update_goal",
	"goals__create_goal", "goals__get_goal", "goals__update_goal", "request_user_input_async",
	"send_message_to_user_async",
}

var toolInScript = regexp.MustCompile(`\btools\b\.?(\w*)`)

// changesNoFile is for a step that is none of the kinds whose effect is known.
func (w *Work) changesNoFile(step schemas.Step) bool {
	switch step.Tool {
	case "Bash", "Read", "Write", "Edit", "MultiEdit": // The CLI did not accept the call.
		return step.Failed
	case "Skill":
		return w.isPlainSkill(step.Input)
	case scriptTool:
		isOther := func(match []string) bool { return !slices.Contains(harmlessTools, match[1]) }
		return !slices.ContainsFunc(toolInScript.FindAllStringSubmatch(step.Input, -1), isOther)
	}
	return slices.Contains(harmlessTools, step.Tool)
}

// isPlainSkill reports whether a call is for a skill of the vault's that starts no command or agent as it loads.
func (w *Work) isPlainSkill(input string) bool {
	var call struct {
		Skill string `json:"skill"`
	}
	_ = json.Unmarshal([]byte(input), &call) // With no name, no skill is found.
	text := textOf(w.draftOf(".claude/skills/" + call.Skill + "/SKILL.md").entry)
	holds := func(mark string) bool { return strings.Contains(text, mark) }
	return text != "" && !slices.ContainsFunc([]string{"!`", "```!", "context:", "hooks:"}, holds)
}
