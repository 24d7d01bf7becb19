package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// code is the text of a script. It is not followed, but it shows which commands the script may start.
type code struct {
	text string
	// language is an interpreter's name, or empty if it is not known.
	language string
	// started is worked out when it is first needed.
	started []*command
	wasRead bool
}

const (
	// More of a script than this is not kept.
	longestSource = 1 << 20
	// A script that starts a script is looked into this many levels deep.
	deepestScript = 3
)

var (
	startsProcesses = regexp.MustCompile(
		`subprocess|child_process|pexpect|runpy|Open3|%x|\b(qx|system|[pP]open|exec\w*|spawn\w*)\b`)
	capturesOutput = regexp.MustCompile(`capture_output|check_output|get\w*output|stdout|popen|pexpect`)
	shebang        = regexp.MustCompile(`^#!(?:\S*/env\s+)?(?:\S*/)?([a-z]+)`)
)

// withSource gives what is known of a file's text once more has gone into it. Notes are never run, so none is kept.
func withSource(p string, n *node, text string) string {
	if path.Ext(p) == ".md" {
		return ""
	}
	if n != nil {
		text = n.source + n.content.String() + "\n" + text
	}
	return strings.TrimLeft(text[max(0, len(text)-longestSource):], "\n")
}

// noteScript marks a command as one that cannot be followed, and gives it the text of the file at p if that is known.
func (f frame) noteScript(c *command, p, language string) {
	c.opaque = true
	if !path.IsAbs(p) {
		return
	}
	_, n := f.locate(p, followLink)
	text := withSource(p, n, "")
	if f.ReadScript != nil && f.holds(p) && !n.hasContent() {
		text = f.ReadScript(f.relative(p)) + "\n" + text
	}
	text = strings.TrimSpace(text[:min(len(text), longestSource)])
	if text == "" || strings.Contains(text, "\x00") {
		return
	}
	if language == "" {
		language = languageOf(text)
	}
	c.code = &code{text: text, language: language}
}

// languageOf goes by the first line, as the system does. Without such a line a shell runs the file.
func languageOf(script string) string {
	named := shebang.FindStringSubmatch(script)
	if named == nil {
		return posixShell
	}
	language, _ := interpreterNamed(named[1])
	return language.name
}

// passesOn gives how much the script shows of what its commands print.
func (c *code) passesOn() Shown {
	if c.language == posixShell || c.language == python && !capturesOutput.MatchString(c.text) {
		return Whole
	}
	return Hidden
}

// lines gives the shell lines that the code may run.
func (c *code) lines() []string {
	switch {
	case c.language == posixShell:
		return []string{c.text}
	case c.language == brokenShell:
		return splitAt(c.text, "\n;&|(){}`")
	case c.language == "perl" || c.language == "ruby" || startsProcesses.MatchString(c.text):
		return commandLinesIn(c.text) // In those two, backticks are enough to start one.
	}
	return nil
}

// startedCommands lists the commands that a command's code may start, and those that their code may.
func (c *command) startedCommands() []*command { return c.startedWithin(deepestScript) }

func (c *command) startedWithin(levels int) []*command {
	if c.code == nil || levels == 0 {
		return nil
	}
	if c.code.wasRead {
		return c.code.started
	}
	c.code.wasRead = true
	scratch := NewVault(c.vault.root, nil, nil)
	scratch.ReadScript = c.vault.ReadScript
	f := scratch.start(c.code.text, c.dir, nil)
	f.setVar("0", c.program)
	f.setPositional(c.args)
	for _, line := range c.code.lines() {
		f.subshell(Masked).script(line)
	}
	if f.unread != "" && c.code.language == posixShell {
		f.emitUnread()
	}
	for _, started := range f.commands() {
		c.code.started = append(c.code.started, started)
		c.code.started = append(c.code.started, started.startedWithin(levels-1)...)
	}
	return c.code.started
}

// RunsInCode reports whether this Run effect is of a script that holds a call of the required command.
// Whether the script got that far is not known.
func (e Effect) RunsInCode(required string) bool { return e.startedByCode(required) != nil }

func (e Effect) startedByCode(required string) *command {
	if e.command == nil || e.command.code == nil {
		return nil
	}
	wanted := e.command.vault.lastCommandOf(required)
	// The tool's own text may well spell out how it is called.
	if wanted == nil || fold(wanted.program) == fold(e.command.program) {
		return nil
	}
	namesProgram := strings.Contains(e.command.code.text, path.Base(wanted.program))
	for _, started := range e.command.startedCommands() {
		if started.is(wanted) || namesProgram && started.isWithUnknownProgram(wanted) {
			return started
		}
	}
	return nil
}

// isWithUnknownProgram is for a call such as [TOOL, "lint"], whose arguments alone can be compared.
func (c *command) isWithUnknownProgram(want *command) bool {
	return !known(c.program) && len(c.args) > 0 && slices.Equal(c.args, want.args)
}
