package evaluator

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// This file tells what one of the vault's own tools wrote from what the agent wrote itself.

// codeRuns says whether an unedited tool of the vault's was run, and whether any other script or unknown program was.
type codeRuns struct{ ranTool, ranOtherCode bool }

func (r *codeRuns) seeRuns(step schemas.Step, actions []activity.Action, tools []string) {
	r.ranOtherCode = r.ranOtherCode || activity.HasUnknownEffect(step)
	for _, action := range actions {
		switch {
		case action.Op != shell.Run:
		case slices.Contains(tools, action.Path):
			r.ranTool = true
		case action.IsOpaque():
			r.ranOtherCode = true
		}
	}
}

// isToolsWork reports whether only one of the vault's own tools can have written a file.
func (t *trial) isToolsWork(name string) bool {
	if !t.ranTool || t.ranOtherCode || len(t.capture.Gaps) > 0 {
		return false
	}
	// Without the kernel, only the transcript shows a tool that was edited and put back.
	wasEdited := func(tool string) bool { return len(t.agentsWritesOf(tool)) > 0 }
	return len(t.agentsWritesOf(name)) == 0 && !slices.ContainsFunc(t.untouchedTools(), wasEdited)
}

// isSurelyByHand reports whether the transcript proves that the agent wrote a file itself.
func (t *trial) isSurelyByHand(name string) bool {
	return slices.ContainsFunc(t.agentsWritesOf(name), func(action activity.Action) bool { return action.Sure })
}

// agentsWritesOf lists what the transcript shows of writes to a file, however its name was spelt.
func (t *trial) agentsWritesOf(name string) []activity.Action {
	isIt := func(written string) bool { return glob.Fold(written) == glob.Fold(name) }
	isOfAnother := func(action activity.Action) bool { return !slices.ContainsFunc(action.Written(), isIt) }
	return slices.DeleteFunc(slices.Clone(t.fromTranscript), isOfAnother)
}

// workBesideTools bounds what the agent's other commands may have changed, such as a patch that it applied.
func (t *trial) workBesideTools() (*activity.Work, error) {
	var steps []schemas.Step
	for step, err := range t.Transcript.Steps() {
		if err != nil {
			return nil, err
		}
		if step.Kind != schemas.ToolStep { // Those count as other code, if their effect is not known.
			step.Output = ""
			steps = append(steps, step)
		}
	}
	return activity.ReplayBeside(t.untouchedTools(), cmp.Or(t.roots()...), t.Before, t.After, steps), nil
}

// toolMayHaveRun allows for a tool that the transcript does not show, such as one that a hook or a Makefile started.
func (t *trial) toolMayHaveRun() bool {
	tools := t.untouchedTools()
	if t.ranTool || !t.kernelSawAll() {
		return len(tools) > 0
	}
	return slices.ContainsFunc(t.capture.FileEvents, func(event schemas.FileEvent) bool {
		return event.Op == schemas.ToolOpened && slices.Contains(tools, event.Path)
	})
}
