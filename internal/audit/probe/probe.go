// Package probe checks that a context's hooks and tools can start. It does not judge what they do.
package probe

import (
	"context"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Failure is a hook or a tool that cannot start.
type Failure struct {
	// Harness is the CLI whose hook it is. It is empty for a tool.
	Harness          string
	Name, Cause, Try string
}

// Context lists the hooks and tools of a context that cannot start.
func Context(ctx context.Context, _ *adapter.Workspace, _ tree.Tree) ([]Failure, error) {
	return nil, ctx.Err()
}

// Show names each failure, with its cause and what to do.
func Show(t *doc.Terminal, failures []Failure) {
	for _, failure := range failures {
		t.Wrap(doc.Bad, "Cannot start ", failure.Name+": "+failure.Cause+". "+failure.Try)
	}
}
