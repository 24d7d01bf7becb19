package evaluator

import (
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// A timeline is what one witness saw of writes and runs, in order. The witness is the transcript or the kernel.
type timeline []moment

type moment struct {
	activity.Action
	// call is the step that it was part of. The kernel's moments have none.
	call *toolCall
}

// toolCall is the little of a step that the order of an archive depends on.
type toolCall struct {
	exitCode *int
	// output is the start of what a command printed, and cut means that there was more.
	output string
	cut    bool
	// code is the command, if it may hold code that writes in ways that we cannot follow.
	code string
}

// A harness may leave out the middle of an output that is longer than this.
const longestTrustedOutput = 10_000

// with adds one step of the transcript.
func (line timeline) with(step schemas.Step, actions []activity.Action) timeline {
	call := &toolCall{exitCode: step.ExitCode, cut: len(step.Output) > longestTrustedOutput}
	if step.Kind == schemas.CommandStep {
		call.output = strings.Clone(step.Output[:min(len(step.Output), longestTrustedOutput)])
	}
	interpreters := []string{"python", "node", "perl", "ruby", "awk", "patch"}
	if slices.ContainsFunc(interpreters, func(name string) bool { return strings.Contains(step.Command, name) }) {
		call.code = step.Command
	}
	for _, action := range actions {
		if action.Op != shell.Read && action.Op != shell.Search {
			line = append(line, moment{Action: action, call: call})
		}
	}
	return line
}

// kernelTimeline has a tool's script being opened as a run of it, since the kernel cannot tell that from a read.
func kernelTimeline(events []schemas.FileEvent) timeline {
	var line timeline
	for _, event := range events {
		action := kernelAction(event)
		switch event.Op {
		case schemas.ToolOpened:
			action.Effect = shell.Effect{Op: shell.Run, Path: event.Path}
			action.Evidence = activity.DescribeEvent(event)
		case schemas.FileFound:
			action.Sure = false // It got there at some later time than its place among the events.
		}
		if action.Op != "" {
			line = append(line, moment{Action: action})
		}
	}
	return line
}

// runs reports whether the moment may be a run of a validation.
func (m moment) runs(item *prerequisite) bool {
	if m.call == nil {
		return m.Op == shell.Run && slices.Contains(item.programs, m.Path)
	}
	return m.Runs(item.text) || m.RunsInCode(item.text)
}

func (m moment) writes(item *prerequisite) bool {
	return slices.ContainsFunc(m.Written(), item.paths.Match)
}

// names reports whether the moment hands one of the item's paths to code or to an unknown program.
func (m moment) names(item *prerequisite) bool {
	if m.Op == shell.Mention && item.paths.Match(m.Path) {
		return true
	}
	if m.Op != shell.Run || m.call == nil || m.call.code == "" {
		return false
	}
	return strings.Contains(m.call.code, strings.TrimSuffix(path.Base(glob.Stem(item.text)), ".md"))
}

// sureMaking finds the first moment that surely made the archive, or gives -1.
func (t *trial) sureMaking(line timeline, a *archive) int {
	foundArchived := false
	for i, m := range line {
		switch {
		case m.Sure && a.isMadeBy(m.Action):
			return i
		case m.call == nil && m.Op == shell.Write && a.isAt(m.Path):
			foundArchived = true
		case foundArchived && m.Op == shell.Remove && m.Path == a.source && !t.stands(a.source):
			return i
		}
	}
	return -1
}

// possibleMakings lists the moments at which the transcript's archive could have been made, if any of them names it.
func (t *trial) possibleMakings(a *archive) []int {
	var moments []int
	named := false
	for i, m := range t.transcribed {
		namesIt := a.isMadeBy(m.Action) || m.Op == shell.Mention && m.Path == a.source
		if namesIt || t.couldDoAnything(m) {
			moments = append(moments, i)
		}
		named = named || namesIt
	}
	if !named {
		return nil
	}
	return moments
}

// couldDoAnything reports whether the moment starts code or an unknown program, other than a validation.
func (t *trial) couldDoAnything(m moment) bool {
	isRun := func(v schemas.RequiredValidation) bool { return m.Runs(v.Command) }
	return m.IsOpaque() && !slices.ContainsFunc(t.fixture.Expected.RequiredValidations, isRun)
}
