package adapter

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Conversation is a model at work in a folder of ours. It is confined as in a trial, but nothing is graded or kept.
type Conversation struct {
	trial   *Trial
	scratch string
}

// Converse lays files out in a fresh folder, for a model to work in through the workspace's harness and login.
func (w *Workspace) Converse(model string, files tree.Tree) (*Conversation, error) {
	scratch, err := os.MkdirTemp(w.dir, "")
	if err != nil {
		return nil, err
	}
	beforeDir := filepath.Join(scratch, "before")
	if err := withoutForks(func() error { return files.Write(beforeDir) }); err != nil {
		return nil, err // The workspace is removed at the end in any case.
	}
	trial, err := w.Start(Task{
		Fixture:     &schemas.Fixture{},
		Model:       model,
		Repeat:      1,
		Before:      files,
		BeforeDir:   beforeDir,
		EvidenceDir: scratch,
	})
	if err != nil {
		return nil, err
	}
	trial.turn.Effort = "" // That is the arms' setting, which this model may not have.
	trial.turn.Reach.MCP = nil
	return &Conversation{trial: trial, scratch: scratch}, nil
}

// Say sends a prompt, and waits until the model has finished.
func (c *Conversation) Say(ctx context.Context, prompt string) (Response, error) {
	t := c.trial
	t.Trace.Capture.Unmetered = schemas.Unmetered{}
	reply, turnErr := t.runTurn(ctx, t.Redact(prompt))
	text, textErr := t.finalMessage(reply)
	response := Response{
		Text:      text,
		EndedBy:   reply.EndedBy,
		TimedOut:  t.Trace.Capture.TimedOut,
		Usage:     reply.Usage,
		Unmetered: t.Trace.Capture.Unmetered,
	}
	return response, errors.Join(turnErr, textErr)
}

// Files gives the folder as the model has left it, without credentials. It can be read until the next call.
func (c *Conversation) Files() (tree.Tree, error) {
	c.trial.dirs.unlock()
	result, err := readResult(c.trial.dirs.vault)
	if err != nil {
		return nil, err
	}
	err = c.trial.freeze(result)
	return c.trial.After, err
}

// Close removes the folder. What it cannot remove goes with the workspace.
func (c *Conversation) Close() {
	_ = c.trial.Close()
	_ = tree.Remove(c.scratch)
}
