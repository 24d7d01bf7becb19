package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit/probe"
	"github.com/vaultgate/migrate/internal/audit/proof"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Prove stops unless a trial in the workspace can be trusted. It spends nothing.
func Prove(ctx context.Context, workspace *adapter.Workspace, console Console) error {
	for _, setUp := range workspace.SetUps() {
		announce := func() {
			subject := proof.Name(setUp)
			if setUp != workspace {
				subject = "the sandbox of " + subject
			}
			console.Terminal().Line(doc.Plain, "Checking "+subject+" on this machine, once and at no cost.")
		}
		if err := proof.Require(ctx, setUp, announce); err != nil {
			return err
		}
	}
	return nil
}

// checkConfinement stops rather than run a validation or a hook in no sandbox: it may run code that the agent changed.
// The embedded suite's tools run none.
func (p *Plan) checkConfinement(workspace *adapter.Workspace, vaults map[string]tree.Tree) error {
	if p.Suite.Name == fixtures.EmbeddedName && p.Suite.ContextName == fixtures.EmbeddedName {
		return nil
	}
	cause := workspace.CheckConfinement()
	if cause == nil {
		return nil
	}
	for _, fixture := range p.Fixtures {
		hasHooks := probe.HasHooks(workspace.Harness.Info(), vaults[fixture.ID])
		if hasHooks || len(fixture.Expected.RequiredValidations) > 0 {
			return fmt.Errorf("the fixture %s has a validation or a hook, which cannot be confined, since %w.\n"+
				"Code that an untested model changed would run beside your real notes. "+
				"Mend that, or use a container or a spare account, and then pass --sandbox off", fixture.ID, cause)
		}
	}
	return nil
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
