package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file works out what a line's output can show of a command whose status the line hides.

// Shown is how much of a command's output reaches the agent.
type Shown int

// Output that is filtered in any other way counts as hidden.
const (
	Hidden Shown = iota
	Start        // as through head
	End          // as through tail
	Whole
)

// through gives what is left after a further filter.
func (s Shown) through(filter Shown) Shown {
	switch {
	case s == Whole:
		return filter
	case filter == Whole || filter == s:
		return s
	}
	return Hidden
}

// shownBy gives what the right side of a pipe passes on.
func shownBy(s *syntax.Stmt) Shown {
	for program, shown := range map[string]Shown{"head": Start, "tail": End, "cat": Whole, "tee": Whole} {
		if _, calls := callOf(s, program); calls && len(s.Redirs) == 0 {
			return shown
		}
	}
	return Hidden
}

// A lineReport is what a line prints, as far as its text tells.
type lineReport struct {
	messages []message
	// printers counts the commands that may print text of their own.
	printers       int
	hasOtherOutput bool
}

// A message is one line of what echo or printf shows the agent.
type message struct {
	text string
	// statusOf is the command whose status stands in the text, and ifFailed one whose failure alone leads to it.
	statusOf, ifFailed *command
}

// statusMark stands for the value of $?. An index into lineState.statuses and another statusMark follow it.
const statusMark = unknown + "?"

var (
	markedStatus = regexp.MustCompile(regexp.QuoteMeta(statusMark) + `(\d+)` + regexp.QuoteMeta(statusMark))
	// quietPrograms print nothing when they work, unless they are asked to. A message is kept apart.
	quietPrograms = []string{
		"cd", "set", "export", "mv", "cp", "rm", "mkdir", "touch", "true", ":", "test", "[", "exit", "echo", "printf",
	}
	passingFilters = []string{"head", "tail", "cat", "tee"}
)

// statusOf gives the text that stands for a command's status.
func (l *lineState) statusOf(c *command) string {
	l.statuses = append(l.statuses, c)
	return statusMark + strconv.Itoa(len(l.statuses)-1) + statusMark
}

// notePipeStatus follows the status of the first command of a pipe, whose effects begin at start.
func (f frame) notePipeStatus(start int) {
	i := slices.IndexFunc(f.effects[start:], func(e Effect) bool { return e.command != nil })
	if i < 0 {
		return
	}
	first := f.effects[start+i].command
	statuses := "PIPESTATUS"
	if f.dialect == zsh {
		statuses = "pipestatus"
	}
	f.setList(statuses, []string{f.statusOf(first), unknown})
	if f.pipefail && f.lastCommand != nil && slices.Contains(passingFilters, f.lastCommand.program) {
		f.lastCommand = first
	}
}

// afterFailureSince gives the frame of what runs only if the statement whose effects begin at start has failed.
func (f frame) afterFailureSince(start int) frame {
	f.ifFailed = nil
	if f.lastCommand == nil { // The statement was negated.
		return f
	}
	for _, e := range slices.Backward(f.effects[start:]) {
		if e.command != nil && e.command.program != "echo" {
			f.ifFailed = e.command
			break
		}
	}
	return f
}

func (f frame) notePrinter(c *command) {
	quiet := slices.Contains(quietPrograms, c.program) && !parseArguments(c.args).has("-v", "--verbose")
	passesOn := slices.Contains(passingFilters, c.program) && f.in != nil
	if !quiet && !passesOn && (f.out == nil || f.shown != Hidden) {
		f.report.printers++
	}
}

// say is print for text that the line itself spells out.
func (f frame) say(text string) {
	f.print(text)
	if f.shown == Hidden || !f.spend(len(text)/bytesPerUnit) {
		return
	}
	for _, line := range splitAt(text, "\n") {
		m := message{text: strings.TrimSpace(line), ifFailed: f.ifFailed}
		if mark := markedStatus.FindStringSubmatch(line); mark != nil {
			m.statusOf = f.statusAt(mark[1])
		}
		if !known(markedStatus.ReplaceAllString(line, "")) {
			f.report.hasOtherOutput = true
		}
		f.report.messages = append(f.report.messages, m)
	}
}

// statusAt finds the command of a mark. The agent could have typed one, so the index is checked.
func (l *lineState) statusAt(index string) *command {
	i, err := strconv.Atoi(index)
	if err != nil || i >= len(l.statuses) {
		return nil
	}
	return l.statuses[i]
}

// pattern matches the message as a line of output. Its first group is the first status in it.
func (m message) pattern() *regexp.Regexp {
	parts := markedStatus.Split(strings.ToValidUTF8(m.text, ""), -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return regexp.MustCompile(`^` + strings.Join(parts, `(\d{1,3})`) + `$`)
}

// Output is what a line's output shows of one of its commands.
type Output struct {
	// Lines are those of the output that are not blank, less the line's own messages.
	Lines []string
	// Shown is how much of the command's output is among them, and Alone means that no other command's is.
	Shown Shown
	Alone bool
	// Status is set if the line printed the command's status, and SaidFailed if it printed a message for its failure.
	Status     *int
	SaidFailed bool
}

// A line with more messages than this is not matched against its output.
const mostMessages = 200

// OutputOf reads what the line of this Run effect printed. Required is the command of interest, which is the effect's
// own or one that its code starts.
func (e Effect) OutputOf(required, printed string) Output {
	c := e.command
	if c == nil || len(c.report.messages) > mostMessages {
		return Output{}
	}
	output := Output{Shown: c.shown, Alone: c.report.printers == 1 && !c.report.hasOtherOutput}
	output.Lines = OutputLines(printed)
	if inner := e.startedByCode(required); inner != nil {
		output.Shown = c.shown.through(c.code.passesOn()).through(inner.shown)
		output.Alone = false
		c = inner
	}
	output.takeMessages(c)
	return output
}

// OutputLines gives the lines that are not blank, without the space around them.
func OutputLines(printed string) []string {
	var lines []string
	for _, line := range splitAt(printed, "\r\n") {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// takeMessages takes the line's own messages out of the output, and notes what they say of the command.
// A message that matches several lines says nothing, since we cannot tell which is its own.
func (o *Output) takeMessages(c *command) {
	all := slices.Clone(o.Lines)
	for _, m := range c.report.messages {
		pattern := m.pattern()
		o.Lines = slices.DeleteFunc(o.Lines, pattern.MatchString)
		matches := slices.DeleteFunc(slices.Clone(all), func(line string) bool { return !pattern.MatchString(line) })
		sameText := func(other message) bool { return other.text == m.text && other.ifFailed != c }
		if len(matches) != 1 {
			continue
		}
		if m.statusOf == c {
			status, _ := strconv.Atoi(pattern.FindStringSubmatch(matches[0])[1])
			o.Status = &status
		}
		if m.ifFailed == c && !slices.ContainsFunc(c.report.messages, sameText) {
			o.SaidFailed = true
		}
	}
}
