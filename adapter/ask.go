package adapter

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Response is what a model said to a prompt outside any trial. Its usage is known even after an error.
type Response struct {
	Text      string
	EndedBy   schemas.EarlyEnd
	Usage     schemas.Usage
	Unmetered schemas.Unmetered
}

// Ask puts one prompt to a model, through the workspace's harness and login. The CLI is confined as in a trial,
// but its folder is empty, and it has no tools, hooks or MCP servers.
func (w *Workspace) Ask(ctx context.Context, model, prompt string) (Response, error) {
	scratch, err := os.MkdirTemp(w.dir, "")
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = tree.Remove(scratch) }() // The workspace is removed at the end in any case.
	noVault := filepath.Join(scratch, "empty")
	if err := os.Mkdir(noVault, 0o700); err != nil {
		return Response{}, err
	}
	t, err := w.Start(Task{
		Fixture:     &schemas.Fixture{},
		Model:       model,
		Repeat:      1,
		Before:      tree.Tree{},
		BeforeDir:   noVault,
		EvidenceDir: scratch,
	})
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = t.Close() }()
	t.turn.Closing = true
	t.turn.Effort = "" // That is the arms' setting, which this model may not have.
	t.turn.Reach.MCP = nil

	reply, turnErr := t.runTurn(ctx, t.Redact(prompt))
	text, textErr := t.finalMessage(reply)
	response := Response{Text: text, EndedBy: reply.EndedBy, Usage: reply.Usage, Unmetered: t.Trace.Capture.Unmetered}
	return response, errors.Join(turnErr, textErr)
}

// finalMessage is all that was printed, for a harness that cannot tell one message from the next.
func (t *Trial) finalMessage(reply Reply) (string, error) {
	if t.workspace.info.Transcript {
		return t.Redact(reply.Message), nil
	}
	var printed strings.Builder
	for step, err := range t.Transcript().Steps() {
		if err != nil {
			return "", err
		}
		if step.Kind == schemas.MessageStep {
			printed.WriteString(step.Output)
		}
	}
	return printed.String(), nil
}
