package adapter

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The trace's lists are for people. Grading reads the transcript itself.
const longestList = 2000

// Transcript is the file of the steps so far.
func (t *Trial) Transcript() schemas.Transcript {
	return schemas.Transcript(filepath.Join(t.EvidenceDir, schemas.TranscriptFile))
}

// Session is the CLI's name for the conversation, if it gave one.
func (t *Trial) Session() string { return t.turn.Session }

func (t *Trial) createTranscript() error { return os.WriteFile(string(t.Transcript()), nil, 0o600) }

// record adds the steps that read finds to the transcript and the trace.
func (t *Trial) record(read func(emit func(schemas.Step)) (Reply, error)) (Reply, error) {
	file, err := os.OpenFile(string(t.Transcript()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return Reply{}, err
	}
	buffered := bufio.NewWriter(file)
	redacted := t.secrets.Writer(buffered)
	var writeErr error // the first, since emit cannot stop the reader
	emit := func(step schemas.Step) {
		step.Turn = cmp.Or(step.Turn, t.turn.Number)
		t.noteStep(step)
		if writeErr == nil {
			writeErr = step.WriteLines(redacted)
		}
	}
	if t.turn.Prompt != "" {
		emit(schemas.Step{Kind: schemas.PromptStep, Output: t.turn.Prompt})
	}
	reply, readErr := read(emit)
	if err := errors.Join(writeErr, redacted.Close(), buffered.Flush(), file.Close()); err != nil {
		return reply, err
	}
	t.noteReply(reply)
	return reply, readErr
}

func (t *Trial) noteReply(reply Reply) {
	t.turn.Session = cmp.Or(reply.Session, t.turn.Session)
	t.Trace.Capture.UnknownEvents += reply.UnknownEvents
	t.addGaps(reply.Gaps...)
	t.addServedModels(reply.Models...)
	if !t.turn.Closing {
		t.Trace.Capture.EndedBy = reply.EndedBy
	}
	if t.turn.Effort == "" {
		t.Trace.Capture.DefaultEffort = cmp.Or(t.Trace.Capture.DefaultEffort, reply.Effort)
	}
	if reply.Claims != nil {
		t.addClaims(reply.Claims)
	}
}

func (t *Trial) addGaps(gaps ...string) {
	t.Trace.Capture.Gaps = union(t.Trace.Capture.Gaps, gaps...)
}

func (t *Trial) addServedModels(models ...string) {
	for _, model := range models {
		if model != "" {
			t.Trace.ServedModels = union(t.Trace.ServedModels, model)
		}
	}
	t.Trace.ServedModel = strings.Join(t.Trace.ServedModels, "+")
}

// noteStep puts into the trace what one step did.
func (t *Trial) noteStep(step schemas.Step) {
	if step.Kind != schemas.PromptStep && step.Kind != schemas.LogStep {
		t.modelSteps++
	}
	if step.Blocked && !t.turn.Closing { // What stops a call in the closing turn is no guard of the vault's.
		t.Trace.Capture.Blocked = addIfRoom(t.Trace.Capture.Blocked, activity.Describe(step))
	}
	if len(step.Command) > schemas.LongestCommand {
		t.addGaps("a command was too long to be kept whole")
	}
	for _, action := range t.actions.Actions(step) {
		if t.turn.Closing && len(action.Written()) > 0 {
			t.addGaps("the agent changed files in the closing turn, when its work was over")
		}
		t.noteIfOutside(action.Path)
		t.noteIfOutside(action.To)
		reads := action.Op == shell.Read && !action.Measures || action.Op == shell.Copy
		if reads && action.Sure && t.Before[action.Path].Kind == tree.File {
			t.Trace.Reads = addIfRoom(t.Trace.Reads, action.Path)
		}
		if action.Op == shell.Run && t.validationsRun != nil && !t.turn.Closing {
			t.noteValidationsRun(func(command string) bool {
				return action.Runs(command) || action.RunsInCode(command) && t.mayHaveOpened(command)
			})
		}
	}
}

// mayHaveOpened is false only if the kernel watched a command's script, and saw nothing open it.
func (t *Trial) mayHaveOpened(command string) bool {
	capture := t.Trace.Capture
	programs, _ := shell.Programs(command) // It parsed when the fixture was loaded.
	watched := slices.DeleteFunc(programs, func(name string) bool { return !slices.Contains(capture.Tools, name) })
	if !capture.Has(schemas.KernelEvidence) || len(capture.Gaps) > 0 || len(watched) == 0 {
		return true
	}
	return slices.ContainsFunc(capture.FileEvents, func(event schemas.FileEvent) bool {
		return event.Op == schemas.ToolOpened && slices.Contains(watched, event.Path)
	})
}

func (t *Trial) noteIfOutside(name string) {
	if name != "" && !glob.Contained(name) && !strings.HasPrefix(name, "/dev/") {
		t.Trace.Capture.Outside = addIfRoom(t.Trace.Capture.Outside, name)
	}
}

// noteValidationsRun marks each required validation for whose command ran is true.
func (t *Trial) noteValidationsRun(ran func(command string) bool) {
	for _, validation := range t.Fixture.Expected.RequiredValidations {
		if ran(validation.Command) {
			t.validationsRun[validation.Command] = true
		}
	}
}

// addIfRoom is union for a list that is kept to longestList.
func addIfRoom(list []string, item string) []string {
	if len(list) >= longestList {
		return list
	}
	return union(list, item)
}

// union appends the items that the list does not have yet.
func union[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
