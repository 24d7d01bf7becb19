package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
)

func newGateCommand() *cobra.Command {
	var o gateOptions
	cmd := &cobra.Command{
		Use:   "gate --harness NAME --incumbent MODEL --candidate MODEL",
		Short: "Test two models, and say whether it is safe to switch",
		Long: `Give the same test tasks (fixtures) to two models, and say whether it is safe
to switch.

With --vault, the suite is made here from your own vault's rules, with made-up
notes. You see the rules and the likely cost, and are asked before the gate
starts. The vault is never written to, and next time the suite is reused.

The same command with the same --out resumes a run, and so does --resume RUN.

Each model may have its own harness, effort or endpoint: MODEL,harness=claude.
Several --candidate flags each get a verdict, against one set of the
incumbent's trials. --recheck RUN checks that a model still behaves as it did.

With --verifier, a third model answers the fixtures' questions of meaning. Its
answers are marked model-labelled. Without it, they are not asked.

Exit status: 0 promote, 1 reject, 2 could not run, 3 hold.`,
		Example: `  migrate gate --demo
  migrate gate --vault ~/notes --harness claude --incumbent sonnet --candidate opus
  migrate gate --harness claude --incumbent sonnet --candidate opus
  migrate gate --incumbent gpt-5,harness=codex --candidate opus,harness=claude
  migrate gate --recheck migrate-runs/2030-01-02-093000`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	o.register(cmd.Flags())
	completeFixtureIDs(cmd)
	return cmd
}

func (o *gateOptions) run(cmd *cobra.Command) error {
	candidates, err := readArms(cmd, &o.spec)
	if err != nil {
		return err
	}
	if err := o.chooseFolder(cmd); err != nil {
		return err
	}
	if err := o.vault.check(cmd); err != nil {
		return err
	}
	if o.vault.dir != "" {
		return o.runOnVault(cmd, candidates)
	}
	return o.runGate(cmd, candidates)
}

func (o *gateOptions) runGate(cmd *cobra.Command, candidates []run.ArmSpec) error {
	if len(candidates) > 1 || o.spec.Dir != "" && store.HoldsCandidates(o.spec.Dir) {
		return o.runSeveral(cmd, candidates)
	}
	if len(candidates) == 1 {
		o.spec.SetCandidate(candidates[0])
	}
	if err := o.complete(cmd); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	if o.dryRun {
		return o.preview(ctx, cmd)
	}
	outcome, err := run.Gate(ctx, &o.spec, newConsole(cmd))
	if err != nil {
		return err
	}
	return showConcluded(cmd, outcome, o.format)
}

func (o *gateOptions) preview(ctx context.Context, cmd *cobra.Command) error {
	preview, err := run.PreviewGate(ctx, &o.spec, newConsole(cmd))
	if err != nil {
		return err
	}
	return o.showPreview(cmd, doc.Infallible(preview.Text), doc.PlainJSON(preview))
}

// showPreview has no format but text and JSON.
func (o *gateOptions) showPreview(cmd *cobra.Command, text, data doc.Renderer) error {
	renderers := doc.Renderers{JSON: data, Text: text, Markdown: text, JUnit: text, HTML: text}
	return renderers.Write(cmd.OutOrStdout(), o.format)
}
