package canary

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file reads a task's logs, and decides what they can be believed about.

// testimony is what the logs say about a task.
type testimony struct {
	// Account is that of the candidate's sessions, or of all if none is the candidate's. Its Models are those of all.
	*agentlog.Account
	// bystanders are other models' sessions, which ran beside the candidate's.
	bystanders []agentlog.Session
	// isOtherModels means that the logs show only other models.
	isOtherModels bool
	// isTasksOwn means that the logs are surely of the agent that was given the task.
	isTasksOwn bool
	// canExcuse means that a change which the logs do not show need not be the candidate's.
	canExcuse bool
}

// hear writes the part of the logs that is held against the open task to a transcript.
func (c *Canary) hear(logs []string, before tree.Tree, snapshotTaken time.Time, transcript string) (*testimony, error) {
	reader := c.newLogReader(len(logs) > 0, before, snapshotTaken, transcript)
	if !reader.named {
		logs = agentlog.Find(reader.roots, snapshotTaken)
	}
	all, err := reader.read(logs)
	if err != nil {
		return nil, err
	}
	t := &testimony{Account: all, isOtherModels: c.standing(all.Models) == schemas.OtherModel}
	var candidatesLogs []string
	for _, session := range all.Sessions {
		if !t.isOtherModels && c.standing(session.Models) == schemas.OtherModel {
			t.bystanders = append(t.bystanders, session)
		} else {
			candidatesLogs = append(candidatesLogs, session.Logs...)
		}
	}
	if len(t.bystanders) > 0 {
		t.Account, err = reader.read(candidatesLogs)
		if err != nil {
			return nil, err
		}
		t.Models = all.Models
	}
	t.isTasksOwn = slices.ContainsFunc(t.Sessions, c.didTheTask)
	t.canExcuse = slices.ContainsFunc(t.Sessions, c.canExcuse)
	return t, nil
}

// didTheTask reports whether a session is the one whose hook began the open task, or that `canary run` started.
func (c *Canary) didTheTask(session agentlog.Session) bool {
	if hooked := c.begun.Session; hooked != nil {
		return session.ID == hooked.ID || slices.Contains(session.Logs, hooked.Log)
	}
	return session.Placed && session.Program != "" && session.Program == c.begun.Program
}

// canExcuse is false under any other command of `canary run`, since that could have made a change itself.
func (c *Canary) canExcuse(session agentlog.Session) bool {
	isBracketed := !c.begun.Wrapped && c.begun.Session == nil
	return session.Placed && slices.ContainsFunc(session.Models, c.isCandidate) && (isBracketed || c.didTheTask(session))
}

// logReader reads the part of some logs that falls within the open task.
type logReader struct {
	// named says that the person chose the logs.
	named      bool
	roots      []string
	before     tree.Tree
	spans      []agentlog.Span
	transcript string
}

func (c *Canary) newLogReader(named bool, before tree.Tree, snapshotTaken time.Time, transcript string) logReader {
	resolved, _ := filepath.EvalSymlinks(c.terms.Vault)
	ended, _, _ := now() // A bad MIGRATE_NOW is reported when the entry is added.
	byRealClock := agentlog.Span{From: snapshotTaken, To: time.Now()}
	byLedgerClock := agentlog.Span{From: c.begun.Time, To: ended}
	return logReader{
		named:      named,
		roots:      []string{c.terms.Vault, resolved},
		before:     before,
		spans:      []agentlog.Span{byRealClock, byLedgerClock},
		transcript: transcript,
	}
}

// read replaces the transcript.
func (r logReader) read(logs []string) (*agentlog.Account, error) {
	file, err := os.Create(r.transcript)
	if err != nil {
		return nil, err
	}
	account, err := agentlog.ReadIn(r.before, logs, r.named, r.roots, r.spans, file)
	return account, errors.Join(err, file.Close())
}

// placedSteps leaves out a session of another time or folder, whose steps started from other files.
func placedSteps(sessions []agentlog.Session) []schemas.Step {
	return agentlog.InOrder(slices.DeleteFunc(slices.Clone(sessions), isElsewhere))
}

func isElsewhere(session agentlog.Session) bool { return !session.Placed }
