package adapter

import (
	"context"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Response is what a model said to a prompt outside any trial. Its usage is known even after an error.
type Response struct {
	Text      string
	EndedBy   schemas.EarlyEnd
	TimedOut  bool
	Usage     schemas.Usage
	Unmetered schemas.Unmetered
}

// Ask puts one prompt to a model, through the workspace's harness and login. The CLI is confined as in a trial,
// but its folder is empty, and it has no tools, hooks or MCP servers.
func (w *Workspace) Ask(ctx context.Context, model, prompt string) (Response, error) {
	conversation, err := w.Converse(model, tree.Tree{})
	if err != nil {
		return Response{}, err
	}
	defer conversation.Close()
	conversation.trial.turn.Closing = true
	conversation.trial.turn.NoTools = true
	return conversation.Say(ctx, prompt)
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
