package claude

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/schemas"
)

// A skill or slash command can hold commands, which run as it loads and make no call of their own.
// The CLI shows only the text with their output in their place, so the commands are taken from the vault's file.

const (
	skillTool = "Skill"
	// shellIsOff stands in the loaded text for a command that the settings kept from running.
	shellIsOff = "[shell command execution disabled by policy]"
)

var (
	// slashCommand matches the message that stands for a slash command, or for a skill that an agent starts with.
	slashCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(?:<command-message>.*?)?<command-name>/?(.*?)</command-name>` +
			`(?:.*<command-args>(.*)</command-args>)?`)
	})
	// forkedCommand matches the message that stands for a slash command which a sub-agent carries out.
	forkedCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^/([\w:-]+)(?:\s+(.*))?$`) })
	// failedCommand matches the CLI's report of a command that kept its skill from loading.
	failedCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?s)Shell command (permission check )?(?:failed|interrupted) for pattern " +
			"\"(?:```!(.*?)```|!`(.*?)`)\": (.*?)(?:</local-command-stderr>)?$")
	})
)

// skillLoad is a skill or slash command whose text has yet to show.
type skillLoad struct {
	Name string `json:"skill"`
	Args string `json:"args"`
	// callID is empty for a slash command. Agent is empty for the main one.
	callID, agent string
	input         string
	start         time.Time
	// forked means that the text goes to a new sub-agent.
	forked bool
}

func (r *reader) noteSkillCall(event *messageEvent, call block) {
	load := skillLoad{callID: call.ID, agent: event.agent(), input: string(call.Input), start: event.Time}
	if call.Name == skillTool && stream.Decode(call.Input, &load) == nil {
		load.Name = strings.TrimPrefix(strings.TrimSpace(load.Name), "/")
		r.loads = append(r.loads, load)
	}
}

// noteSkillResult ends the load of a skill that failed, or whose agent has finished. Any other's text comes next.
func (r *reader) noteSkillResult(callID string, step *schemas.Step, details *resultDetails) {
	load := slices.IndexFunc(r.loads, func(load skillLoad) bool { return load.callID == callID })
	switch {
	case load < 0:
	case step.Failed && !failedCommand().MatchString(step.Output):
		r.loads = slices.Delete(r.loads, load, load+1)
	case step.Failed:
		r.finishLoad(load, step.Output)
	case details != nil && details.Status == "forked":
		r.finishLoad(load, "")
	}
}

// noteSkillText takes a block of text in the user's name, which may start a load or end one.
func (r *reader) noteSkillText(event *messageEvent, text string) {
	if text == "" || strings.HasPrefix(text, "<local-command-caveat>") {
		return
	}
	if named := slashCommand().FindStringSubmatch(text); named != nil {
		r.loads = append(r.loads, skillLoad{Name: named[1], Args: named[2], agent: event.agent(), start: event.Time})
		return
	}
	named := forkedCommand().FindStringSubmatch(text)
	if named != nil && event.LogSession != "" && !event.LogMeta && !event.fromSubagent() {
		r.loads = append(r.loads, skillLoad{Name: named[1], Args: named[2], start: event.Time, forked: true})
		return
	}
	load := slices.IndexFunc(r.loads, func(load skillLoad) bool {
		if load.callID == "" {
			return load.forked || load.agent == event.agent()
		}
		followsResult := event.LogSource == "" && load.agent == event.agent() && r.Calls.Running(load.callID) == nil
		return followsResult || load.callID == cmp.Or(event.LogSource, event.Parent)
	})
	switch {
	case load < 0:
	case event.LogSession == "" || event.LogMeta || failedCommand().MatchString(text):
		r.finishLoad(load, text)
	default: // One of the CLI's own commands loads no text.
		r.finishLoad(load, "")
	}
}

// noteForkedCommand takes the text of a sub-agent that the prompt started. Older versions show it only as it starts.
func (r *reader) noteForkedCommand(text string) {
	prompt := slices.IndexFunc(r.logs.rows, func(row *messageEvent) bool {
		return !row.fromSubagent() && row.Message.Content.text() == strings.TrimSpace(r.Turn.Prompt)
	})
	if prompt >= 0 {
		_ = r.takeOnce(r.logs.rows[prompt]) // It holds only text, which cannot be misread.
	}
	load := slices.IndexFunc(r.loads, func(load skillLoad) bool { return load.forked })
	if load >= 0 {
		r.finishLoad(load, text)
	}
}

// finishLoad emits what a load ran and showed. The text is empty if it is not known.
func (r *reader) finishLoad(index int, text string) {
	load := r.loads[index]
	r.loads = slices.Delete(r.loads, index, index+1)
	skill, isKnown := r.findSkill(load, text)
	step := schemas.Step{Tool: skillTool, Dir: r.shellDir, Start: load.start, End: load.start}
	if strings.Contains(text, shellIsOff) {
		return
	}
	commands := skill.ran(text)
	if failure := failedCommand().FindStringSubmatch(text); failure != nil {
		wasRefused := failure[1] != ""
		line := strings.TrimSpace(failure[2] + failure[3]) // It is written either as a block or inline.
		commands = skill.failed(line, failure[4], wasRefused)
	} else if !isKnown && text != "" && r.Imported() {
		r.emitLoadedText(load, text)
	}
	for _, command := range commands {
		step.Kind = schemas.CommandStep
		step.Shell = r.shell
		step.Command = command.line
		step.Output = command.output
		step.ExitCode = command.exitCode
		step.Blocked = command.blocked
		r.hooks.noteCall(step)
		r.Emit(step)
	}
}

// emitLoadedText is for a skill whose commands are not known. What they printed is in its text.
func (r *reader) emitLoadedText(load skillLoad, text string) {
	step := schemas.Step{Kind: schemas.LogStep, Tool: skillTool, Output: text, Start: load.start}
	if load.callID != "" {
		step.Kind = schemas.ToolStep
		step.Input = load.input
	}
	r.Emit(step)
}

// findSkill gives the vault's skill or command of that name, as it was when it was loaded.
func (r *reader) findSkill(load skillLoad, text string) (skill skillText, isKnown bool) {
	before := vaultconfig.InTree(r.Turn.Before)
	for _, name := range r.skillFiles(load.Name, text) {
		source, _ := before(name) // One that cannot be read did not load.
		if !r.Imported() {
			now, _ := vaultconfig.OnDisk(r.Turn.Work)(name)
			source = r.loadedVersion(source, now)
		}
		if source != nil {
			root := cmp.Or(r.vaultDir, r.Turn.Work, ".")
			return parseSkill(source, load.Args, root, path.Join(root, path.Dir(name))), true
		}
	}
	return skillText{}, false
}

// loadedVersion picks between a file as the trial began and as it is now. Either is nil if there is none.
func (r *reader) loadedVersion(before, now []byte) []byte {
	if bytes.Equal(before, now) {
		return before
	}
	if hasCommands(before) || hasCommands(now) {
		r.Gap("a skill was changed during the trial, so the commands that it ran as it loaded are not certain")
	}
	if now == nil {
		return before
	}
	return now
}

// skillFiles lists where in the vault a skill or command may be, the likeliest place first.
func (r *reader) skillFiles(name, text string) []string {
	var files []string
	firstLine, _, _ := strings.Cut(text, "\n")
	folder, isNamed := strings.CutPrefix(firstLine, "Base directory for this skill: "+r.vaultDir+"/")
	if isNamed {
		files = append(files, path.Join(folder, "SKILL.md"))
	}
	nested := strings.ReplaceAll(name, ":", "/")
	return append(files,
		path.Join(".claude/skills", name, "SKILL.md"),
		path.Join(".claude/commands", nested+".md"),
		path.Join(".claude/commands", nested, "SKILL.md"))
}

// onLocalCommand takes a row of a session log that may say why a slash command did not load.
func (r *reader) onLocalCommand(event *noticeEvent) error {
	r.noteFailedSlashCommand(event.Content)
	return nil
}

func (r *reader) noteFailedSlashCommand(text string) {
	if len(r.loads) > 0 && failedCommand().MatchString(text) {
		r.finishLoad(len(r.loads)-1, text)
	}
}
