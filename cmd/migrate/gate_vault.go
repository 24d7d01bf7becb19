package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// noAuthor is the --author that has no model read the contract.
const noAuthor = "none"

// vaultOptions are the flags of a gate that makes its own suite.
type vaultOptions struct {
	dir, author string
	yes         bool
}

func (v *vaultOptions) register(flags *pflag.FlagSet) {
	flags.StringVar(&v.dir, "vault", "", "test the rules of the vault in this `folder`, with a suite that is made here")
	flags.StringVar(&v.author, "author", "",
		"with --vault, the `model` that drafts the rules and fixtures, or "+noAuthor+" (default: the incumbent)")
	flags.BoolVar(&v.yes, "yes", false, "with --vault, start the gate without asking")
}

// check refuses what contradicts --vault, or needs it.
func (v *vaultOptions) check(cmd *cobra.Command) error {
	flags := cmd.Flags()
	if !flags.Changed("vault") {
		if typed(flags, "author") {
			return errors.New("--author drafts a suite from a vault; name that with --vault")
		}
		return nil
	}
	for _, name := range []string{"demo", "resume", "recheck"} {
		if typed(flags, name) {
			return fmt.Errorf("--%s has its suite already; leave out --vault, or --%s", name, name)
		}
	}
	return require(cmd, "vault")
}

// runOnVault makes the suite, or brings it up to date, asks, and then runs the gate as any other.
func (o *gateOptions) runOnVault(cmd *cobra.Command, candidates []run.ArmSpec) error {
	if o.spec.Dir != "" && (store.Exists(o.spec.Dir) || store.HoldsCandidates(o.spec.Dir)) {
		o.spec.Hidden = []string{o.vault.dir} // An earlier release kept no record of it.
		return o.runGate(cmd, candidates)     // A run keeps the suite that it began with.
	}
	if !o.vault.yes && !o.dryRun && !hasTerminal(cmd) {
		return errors.New("--vault asks before it starts the gate, and there is no terminal to ask at; " +
			"add --yes, or see the cost first with --dry-run")
	}
	if tree.Holds(o.vault.dir, os.TempDir()) {
		return adapter.TempDirError(os.TempDir(), "lies in the vault, which is never written to")
	}
	plans, err := o.planEach(cmd, candidates)
	if err != nil {
		return err
	}
	err = o.draftSuite(cmd, plans)
	if errors.Is(err, drafting.ErrWouldSpend) {
		doc.NewTerminal(cmd.OutOrStdout()).Wrap(doc.Strong, "Dry run: ", "no model was started. "+
			"The comparison itself costs more, and you see its likely cost before it starts.")
		return nil
	}
	if err != nil {
		return err
	}
	if o.dryRun {
		return o.runGate(cmd, candidates)
	}
	if !o.vault.yes && !confirm(cmd, "Run the gate?") {
		return errors.New("no gate was run; all that was made is kept to read and edit, and the same command reuses it")
	}
	status := o.runGate(cmd, candidates)
	if !store.Exists(o.spec.Dir) && !store.HoldsCandidates(o.spec.Dir) {
		return status
	}
	if err := drafting.HandOver(o.spec.Sources); err != nil { // The verdict stands all the same.
		doc.NewTerminal(cmd.ErrOrStderr()).Wrap(doc.Unsure, "Warning: ", err.Error())
	}
	return status
}

// planEach checks the whole command before anything is spent, and gives each candidate's spec.
func (o *gateOptions) planEach(cmd *cobra.Command, candidates []run.ArmSpec) ([]*run.Spec, error) {
	if len(candidates) == 0 {
		return nil, requireArms(cmd, &o.spec, true)
	}
	var plans []*run.Spec
	for _, candidate := range candidates {
		own := *o
		own.spec.SetCandidate(candidate)
		if err := own.complete(cmd); err != nil {
			return nil, err
		}
		if own.spec.Recheck != "" {
			return nil, errors.New("a model is checked against its own trials on the suite that they had; leave out --vault")
		}
		plans = append(plans, &own.spec)
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	return plans, run.CheckArms(ctx, plans, newConsole(cmd), o.dryRun)
}

// draftSuite gives the gate's spec its suite, and shows the rules and the likely cost.
func (o *gateOptions) draftSuite(cmd *cobra.Command, plans []*run.Spec) error {
	job, err := newDraftingJob(cmd, o.vault.dir, plans[0])
	if err != nil {
		return err
	}
	job.Author = chooseAuthor(o.vault.author, o.spec.Incumbent)
	job.DryRun = o.dryRun
	ctx, stop := interruptible(cmd)
	defer stop()
	summary, err := job.Run(ctx)
	if err != nil {
		return err
	}
	messages := doc.NewTerminal(cmd.ErrOrStderr())
	summary.Show(messages)
	if err := errors.Join(summary.CheckRules(), summary.CheckEnough()); err != nil {
		return err
	}
	for _, spec := range slices.Concat(plans, []*run.Spec{&o.spec}) {
		spec.TakeSuite(job.Spec)
	}
	messages.Blank()
	if o.dryRun {
		return nil
	}
	err = showLikelyCost(ctx, messages, plans)
	if ctx.Err() != nil {
		return drafting.ErrInterrupted
	}
	return err
}

func chooseAuthor(named, fallback string) string {
	switch strings.TrimSpace(named) {
	case "":
		return fallback
	case noAuthor:
		return ""
	}
	return named
}

func showLikelyCost(ctx context.Context, messages *doc.Terminal, plans []*run.Spec) error {
	for _, spec := range plans {
		preview, err := run.PreviewGate(ctx, spec, run.Console{Messages: io.Discard}) // The gate gives any warning.
		if err != nil {
			return err
		}
		messages.Wrap(doc.Strong, "", fmt.Sprintf("%s against %s: %s", spec.Candidate, spec.Incumbent, preview.LikelyCost()))
	}
	return nil
}
