package run

import (
	"context"
	"errors"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/audit/probe"
	"github.com/vaultgate/migrate/internal/audit/proof"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Prove stops unless a trial in the workspace can be trusted. It spends nothing.
func Prove(ctx context.Context, workspace *adapter.Workspace, console Console) error {
	return proof.Require(ctx, workspace, func() {
		console.Terminal().Line(doc.Plain, "Checking "+proof.Name(workspace)+" on this machine, once and at no cost.")
	})
}

// prove leaves the verifier out, since it has no tools.
func (w *workspaces) prove(ctx context.Context, console Console) error {
	for _, workspace := range w.ofArms() {
		if err := Prove(ctx, workspace, console); err != nil {
			return err
		}
	}
	return nil
}

// CheckHooks stops for a hook that the workspace's CLI would load and could not run. Vaults are keyed by fixture.
func CheckHooks(ctx context.Context, workspace *adapter.Workspace, vaults map[string]tree.Tree, console Console) error {
	failures, err := probe.Hooks(ctx, workspace, vaults)
	if err != nil || len(failures) == 0 {
		return err
	}
	probe.Show(console.Terminal(), failures)
	return errors.New("a hook of the vault's cannot start, so trials would go without it; none was run.\n" +
		"Mend it, or take it out of the settings, and repeat the command")
}

func (j *gateJob) checkHooks(ctx context.Context) error {
	if len(j.open) == 0 {
		return nil
	}
	for _, workspace := range j.workspaces.ofArms() {
		if err := CheckHooks(ctx, workspace, j.treesOf(workspace), j.console); err != nil {
			return err
		}
	}
	return nil
}
