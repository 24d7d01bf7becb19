package run

import (
	"fmt"
	"io"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// Console is where a run tells its user what is happening.
type Console struct {
	Messages io.Writer
	// ResumeCommand is the line to type to go on with the run in dir.
	ResumeCommand func(dir string, stopped StopKind) string
}

// Terminal writes to Messages.
func (c Console) Terminal() *doc.Terminal { return doc.NewTerminal(c.Messages) }

// AnnounceReach says, before any trial starts, what trials go without and what they can reach unasked.
func (c Console) AnnounceReach(manifest *schemas.Manifest, workspace *adapter.Workspace) {
	messages := c.Terminal()
	if len(manifest.LeftOut) > 0 {
		servers := strings.Join(manifest.LeftOut, ", ")
		messages.Wrap(doc.Unsure, "Left out: ", "the vault's MCP servers ("+servers+"), which could reach your real notes. "+
			"Name one that works on the trial's own copy with --allow-mcp NAME.")
	}
	open := workspace.LeftOpen()
	if len(open) > 0 && !manifest.Demo {
		messages.Wrap(doc.Unsure, "Still open to a trial: ", strings.Join(open, "; ")+".")
	}
}

func (c Console) announceStop(dir string, stopped *stop) {
	const advice = "The run keeps its limit. To go on, add %s with a higher figure."
	messages := c.Terminal()
	messages.Wrap(doc.Unsure, "Stopped: ", stopped.reason)
	messages.Line(doc.Plain, "To resume: "+c.ResumeCommand(dir, stopped.kind))
	switch stopped.kind {
	case CostLimit:
		messages.Line(doc.Plain, fmt.Sprintf(advice, "--max-cost"))
	case TokenLimit:
		messages.Line(doc.Plain, fmt.Sprintf(advice, "--max-tokens"))
	}
}
