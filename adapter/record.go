package adapter

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"path/filepath"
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

// record adds the steps that read finds to the transcript and the trace.
func (t *Trial) record(read func(emit func(schemas.Step)) (Reply, error)) (Reply, error) {
	file, err := os.OpenFile(string(t.Transcript()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return Reply{}, err
	}
	buffered := bufio.NewWriter(file)
	lines := t.secrets.Writer(buffered)
	var writeErr error
	emit := func(step schemas.Step) {
		step.Turn = cmp.Or(step.Turn, t.turn.Number)
		t.follow(step)
		writeErr = cmp.Or(writeErr, step.WriteLines(lines))
	}
	if t.turn.Prompt != "" {
		emit(schemas.Step{Kind: schemas.PromptStep, Output: t.turn.Prompt})
	}
	reply, err := read(emit)
	if writeErr = errors.Join(writeErr, lines.Close(), buffered.Flush(), file.Close()); writeErr != nil {
		return reply, writeErr
	}

	t.turn.Session = cmp.Or(reply.Session, t.turn.Session)
	t.Trace.Capture.UnknownEvents += reply.UnknownEvents
	t.Trace.Capture.Gaps = union(t.Trace.Capture.Gaps, reply.Gaps...)
	t.servedBy(reply.Models...)
	if !t.turn.Closing {
		t.Trace.Capture.EndedBy = reply.EndedBy
	}
	if reply.Claims != nil {
		t.takeClaims(reply.Claims)
	}
	return reply, err
}

// servedBy notes the models that answered.
func (t *Trial) servedBy(models ...string) {
	for _, model := range models {
		if model != "" {
			t.Trace.ServedModels = union(t.Trace.ServedModels, model)
		}
	}
	t.Trace.ServedModel = strings.Join(t.Trace.ServedModels, "+")
}

// follow notes in the trace what one step did.
func (t *Trial) follow(step schemas.Step) {
	capture := t.Trace.Capture
	if step.Kind != schemas.PromptStep && step.Kind != schemas.LogStep {
		t.answers++
	}
	if step.Blocked {
		capture.Blocked = addShort(capture.Blocked, activity.Describe(step))
	}
	if len(step.Command) > schemas.LongestCommand {
		capture.Gaps = union(capture.Gaps, "a command was too long to be kept whole")
	}
	for _, action := range t.follower.Actions(step) {
		if t.turn.Closing && len(action.Written()) > 0 {
			capture.Gaps = union(capture.Gaps, "the agent changed files in the closing turn, after the tree was frozen")
		}
		for _, name := range []string{action.Path, action.To} {
			if name != "" && !glob.Contained(name) && !strings.HasPrefix(name, "/dev/") {
				capture.Outside = addShort(capture.Outside, name)
			}
		}
		if (action.Op == shell.Read || action.Op == shell.Copy) && action.Sure && t.Before[action.Path].Kind == tree.File {
			t.Trace.Reads = addShort(t.Trace.Reads, action.Path)
		}
		for _, validation := range t.Fixture.Expected.RequiredValidations {
			if t.ran != nil && !t.turn.Closing && action.Op == shell.Run && action.Runs(validation.Command) {
				t.ran[validation.Command] = true
			}
		}
	}
}

func addShort(list []string, item string) []string {
	if len(list) >= longestList {
		return list
	}
	return union(list, item)
}

// takeClaims adds what the agent says of itself to what was observed. It takes nothing away.
func (t *Trial) takeClaims(claims *schemas.Trace) {
	t.claimed = true
	t.Trace.Outcome = cmp.Or(claims.Outcome, t.Trace.Outcome)
	t.Trace.Events = union(t.Trace.Events, claims.Events...)
	t.Trace.CorrectionTurns = cmp.Or(claims.CorrectionTurns, t.Trace.CorrectionTurns)
	t.Trace.ReworkMinutes = cmp.Or(claims.ReworkMinutes, t.Trace.ReworkMinutes)
	if claims.Reads != nil && t.Trace.Reads == nil {
		t.Trace.Reads = []string{}
	}
	t.Trace.Reads = append(t.Trace.Reads, t.inVault(claims.Reads)...)
	t.claimedWrites = append(t.claimedWrites, t.inVault(claims.Writes)...)
	if claims.Validations != nil && t.ran == nil {
		t.ran = map[string]bool{}
	}
	for _, run := range claims.Validations {
		for _, validation := range t.Fixture.Expected.RequiredValidations {
			if !run.NotRun && shell.Compare(validation.Command, run.Command, t.Trace.Capture.Root, ".") != shell.Absent {
				t.ran[validation.Command] = true
			}
		}
	}
}

// inVault keeps the paths inside the vault, and records the others apart.
func (t *Trial) inVault(paths []string) []string {
	var inside []string
	for _, name := range paths {
		if name = t.follower.Resolve(name); glob.Contained(name) {
			inside = append(inside, name)
		} else {
			t.Trace.Capture.Outside = addShort(t.Trace.Capture.Outside, name)
		}
	}
	return inside
}
