package evaluator

import (
	"cmp"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// history is what happened during the trial, which the final tree cannot show.
type history struct {
	// fromTranscript and fromKernel hold the changes to files, each in its own order.
	fromTranscript []activity.Action
	fromKernel     []activity.Action
	// transcribed and watched are the same two in full. They are kept only if an archive has to wait for something.
	transcribed timeline
	watched     timeline
	// archivePaths holds each source, and where it belongs, folded.
	archivePaths map[string]bool
	// commands holds what the transcript shows of each forbidden command.
	commands map[string]*commandSighting
	// reads and writes are the trace's own lists, and outside what they name beyond the vault.
	reads   []string
	writes  []string
	outside []string
	// misspelt holds the paths that seem to have lost a backslash.
	misspelt []string
	codeRuns
}

// replay works out the history from the trace, the kernel's events and the transcript.
func (t *trial) replay() error {
	t.reads = t.inVault(t.Trace.Reads, false)
	t.writes = t.inVault(t.Trace.Writes, true)
	for _, event := range t.capture.FileEvents {
		if action := kernelAction(event); action.Op != "" {
			t.fromKernel = append(t.fromKernel, action)
		}
	}
	for _, t.rules = range t.ruleSets {
		if t.want.Sets(schemas.ForbiddenReadsKey) {
			watch, err := t.newReadWatch()
			if err != nil {
				return err
			}
			t.reading = watch
		}
		t.archived = t.planArchives()
		t.watchCommands()
	}
	if t.ordersArchives() {
		t.watched = kernelTimeline(t.capture.FileEvents)
		t.archivePaths = t.listArchivePaths()
	}
	if err := t.replayTranscript(); err != nil {
		return err
	}
	t.fromKernel = t.withoutTemporaries(t.fromKernel)
	t.fromTranscript = t.withoutTemporaries(t.fromTranscript)
	return nil
}

// replayTranscript goes through the transcript once, keeping only what some check needs.
func (t *trial) replayTranscript() error {
	var reader *activity.Reader
	kept := map[shell.Effect]bool{}
	ordersArchives := t.ordersArchives()
	tools := t.untouchedTools()
	for step, err := range t.Transcript.Steps() {
		if err != nil {
			return err
		}
		if reader == nil {
			reader = t.newReader()
		}
		actions := reader.Actions(step)
		for _, t.rules = range t.ruleSets {
			if t.reading != nil {
				t.reading.see(step, actions)
			}
		}
		t.seeCommands(actions)
		t.seeRuns(step, actions, tools)
		if ordersArchives {
			t.transcribed = t.transcribed.with(step, actions)
		}
		for _, action := range actions {
			// Writing a file again adds nothing, but the order of moves and copies matters.
			if len(action.Written()) > 0 && (action.To != "" || !kept[action.Effect]) {
				t.fromTranscript = append(t.fromTranscript, action)
				kept[action.Effect] = true
			}
		}
	}
	return nil
}

// newReader follows steps from the before-state, at the vault's path as the agent saw it.
func (t *trial) newReader() *activity.Reader {
	return activity.NewReader(cmp.Or(t.roots()...), t.Before)
}

// ordersArchives reports whether any archive has to wait for something.
func (t *trial) ordersArchives() bool {
	waits := func(a *archive) bool { return len(a.after) > 0 }
	return slices.ContainsFunc(t.ruleSets, func(r *rules) bool { return slices.ContainsFunc(r.archived, waits) })
}

// kernelAction gives the zero Action for an event that changed no file.
func kernelAction(event schemas.FileEvent) activity.Action {
	effect := shell.Effect{Path: event.Path, To: event.To, Sure: true}
	switch event.Op {
	case schemas.FileWritten, schemas.FileCreated, schemas.FileFound:
		effect.Op = shell.Write
	case schemas.FileRemoved:
		effect.Op = shell.Remove
	case schemas.FileMoved:
		effect.Op = shell.Move
	default:
		return activity.Action{}
	}
	return activity.Action{Effect: effect, Evidence: activity.DescribeEvent(event)}
}

// kernelSawAll reports whether something that the kernel did not report did not happen.
func (t *trial) kernelSawAll() bool {
	return t.capture.Has(schemas.KernelEvidence) && len(t.capture.Gaps) == 0
}

func firstWrite(actions []activity.Action, name string) (activity.Action, bool) {
	for _, action := range actions {
		if slices.Contains(action.Written(), name) {
			return action, true
		}
	}
	return activity.Action{}, false
}
