package canary

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// logsOf names a session's log, which brings its sub-agents' along. It is empty until an agent has answered in it,
// or once it has been archived, and logs are then looked for as for any task.
func logsOf(session *schemas.Session) []string {
	if _, _, err := harnesses.Identify(session.Log); err != nil {
		return nil
	}
	return []string{session.Log}
}

// since is the span from a time until now, by the ledger's clock.
func since(from time.Time) agentlog.Span {
	present, _, _ := now() // A bad MIGRATE_NOW is reported when an entry is added.
	return agentlog.Span{From: from, To: present}
}

// readSession gives a session's steps within the spans, less their output, and says why some may be missing.
func (c *Canary) readSession(
	session *schemas.Session, spans ...agentlog.Span,
) (steps []schemas.Step, gaps []string, err error) {
	if _, err := os.Stat(session.Log); err != nil {
		return nil, nil, err
	}
	transcript, err := os.Create(filepath.Join(c.dir, transcriptFile))
	if err != nil {
		return nil, nil, err
	}
	defer os.Remove(transcript.Name())
	logged, err := agentlog.Read(logsOf(session), false, []string{c.terms.Vault}, spans, transcript)
	if err := errors.Join(err, transcript.Close()); err != nil {
		return nil, nil, err
	}
	for step, err := range schemas.Transcript(transcript.Name()).Steps() {
		if err != nil {
			return nil, nil, err
		}
		step.Output = ""
		steps = append(steps, step)
	}
	return steps, logged.Gaps, nil
}

func (c *Canary) logHasGaps(begun *schemas.Entry) bool {
	_, gaps, _ := c.readSession(begun.Session, since(begun.Time)) // A log that cannot be read is not waited for.
	return len(gaps) > 0
}

// hasGoneOn reports whether the agent, or something that it started, may have acted since its turn was graded.
func (c *Canary) hasGoneOn(t *turn) bool {
	if c.decision != "" || !slices.Contains(c.store().Held(), t.begun.Snapshot) {
		return false
	}
	later, _, _ := c.readSession(t.begun.Session, since(t.graded.Add(time.Millisecond)))
	if slices.ContainsFunc(later, isAction) {
		return true
	}
	if t.gradings > 1 { // Otherwise one server that was left running would make all of the owner's time the agent's.
		return false
	}
	steps, _, _ := c.readSession(t.begun.Session, since(t.begun.Time))
	return slices.ContainsFunc(steps, mayStillRun)
}

func isAction(step schemas.Step) bool {
	return step.Kind != schemas.PromptStep && step.Kind != schemas.MessageStep && step.Kind != schemas.LogStep
}

func mayStillRun(step schemas.Step) bool {
	hasEnded := step.ExitCode != nil || !step.End.IsZero()
	return step.Kind == schemas.CommandStep && !step.Blocked && (!hasEnded || shell.LeavesRunning(step.Command))
}
