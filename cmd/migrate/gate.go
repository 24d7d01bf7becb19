package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/doc"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func newGateCommand() *cobra.Command {
	var o gateOptions
	cmd := &cobra.Command{
		Use:   "gate --harness NAME --incumbent MODEL --candidate MODEL",
		Short: "Run two models on a suite of fixtures, and give a verdict",
		Long: `Run two models on a suite of fixtures, and give a verdict.

The same command with the same --out resumes a run, and so does --resume RUN.

Exit status: 0 promote, 1 reject, 2 could not run, 3 hold.`,
		Example: `  migrate gate --demo
  migrate gate --harness claude --incumbent sonnet --candidate opus`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return explainFullDisk(o.run(cmd)) },
	}
	o.register(cmd.Flags())
	return cmd
}

// explainFullDisk goes by the text, since some libraries keep no more of an error.
func explainFullDisk(err error) error {
	if err != nil && strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
		return fmt.Errorf("%w\nthe disk is full, which counts against no model; make room there (TMPDIR moves the work copies), and run this again", err)
	}
	return err
}

// gateRun is a gate whose inputs have been checked.
type gateRun struct {
	*gateOptions
	cmd   *cobra.Command
	bench *adapter.Bench
	plan  *runner.Plan
	// manifest and slots are what the run will hold and has yet to run, once reusable is copied from earlier.
	manifest *schemas.Manifest
	slots    []schemas.Slot
	earlier  *store.Run
	reusable []*schemas.Trial
}

func (o *gateOptions) run(cmd *cobra.Command) error {
	if err := o.complete(cmd); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	harness, err := harnesses.Find(o.harness, o.command)
	if err != nil {
		return err
	}
	suite, err := fixtures.LoadSuite(o.suite, o.context, harnesses.Files())
	if err != nil {
		return err
	}
	g := &gateRun{gateOptions: o, cmd: cmd}
	if g.bench, err = o.newBench(harness); err != nil {
		return err
	}
	defer g.bench.Close()
	if err := g.check(ctx, suite); err != nil {
		return err
	}
	if !cmd.Flags().Changed("out") && o.resume == "" {
		g.mentionUnfinished()
	}
	announceReach(cmd.ErrOrStderr(), g.manifest, g.bench)
	if o.dryRun {
		return g.preview()
	}
	return g.start(ctx)
}

// check finds out all that can be known before anything is written or spent.
func (g *gateRun) check(ctx context.Context, suite *fixtures.Suite) error {
	manifest, err := g.newManifest(g.bench)
	if err != nil {
		return err
	}
	if g.plan, err = runner.NewPlan(manifest, suite, g.only, g.bench.Harness.Info().Contract); err != nil {
		return err
	}
	if err := g.plan.CheckOut(g.out); err != nil {
		return err
	}
	if err := g.checkCommand(); err != nil {
		return err
	}
	if err := g.plan.Survey(g.bench); err != nil {
		return err
	}
	run, stored := &store.Run{Dir: g.out}, []*schemas.Trial(nil)
	if store.Exists(g.out) {
		if run, err = store.Open(g.out); err != nil {
			return err
		}
		if stored, err = run.Trials(); err != nil {
			return err
		}
	}
	if g.manifest, err = g.plan.Continuing(run); err != nil {
		return err
	}
	g.slots = runner.Pending(g.manifest, stored)
	if g.reuse != "" {
		if g.earlier, err = store.Open(g.reuse); err != nil {
			return err
		}
		if g.reusable, err = runner.Reusable(g.manifest, g.slots, g.earlier); err != nil {
			return err
		}
		g.slots = runner.Pending(g.manifest, slices.Concat(stored, g.reusable))
	}
	if len(g.slots) == 0 && len(stored) == 0 {
		return fmt.Errorf("shard %s has no trials; use fewer shards", g.shard)
	}
	warnings, err := audit.Unpassable(ctx, g.bench, suite, g.plan.Fixtures, len(stored) > 0)
	for _, warning := range warnings {
		doc.NewTerminal(g.cmd.ErrOrStderr()).Wrap(doc.Unsure, "Warning: ", warning)
	}
	return err
}

// checkCommand catches a script that is named from here, where the agent will not be.
func (g *gateRun) checkCommand() error {
	programs, _ := shell.Programs(g.command)                           // sh will say what is wrong with it.
	if len(programs) != 1 || strings.ContainsAny(g.command, ";&|\n") { // A longer line may make its own script.
		return nil
	}
	inVault := slices.ContainsFunc(g.plan.Fixtures, func(f *fixtures.Fixture) bool { return g.plan.Before[f.ID][programs[0]].Kind != tree.Absent })
	absolute, _ := filepath.Abs(programs[0])
	if _, err := os.Stat(absolute); err == nil && !inVault {
		return fmt.Errorf("--command starts in a copy of the fixture, which has no %s; name it as %s", programs[0], shell.Quote(absolute))
	}
	return nil
}

// mentionUnfinished keeps someone who repeats an interrupted command from paying twice unawares.
func (g *gateRun) mentionUnfinished() {
	for _, dir := range slices.Backward(store.Beside(g.out)) {
		run, err := store.Open(dir)
		if err == nil {
			_, err = g.plan.Continuing(run)
		}
		if err != nil {
			continue
		}
		if trials, err := run.Trials(); err == nil && len(trials) > 0 && len(runner.Pending(run.Manifest, trials)) > 0 {
			messages := doc.NewTerminal(g.cmd.ErrOrStderr())
			messages.Line(doc.Unsure, "This starts afresh. An unfinished run has the same inputs; to go on with that:")
			messages.Line(doc.Unsure, "  migrate gate --resume "+shell.Quote(dir))
		}
		return
	}
}

func (g *gateRun) preview() error {
	preview := g.plan.Preview(g.manifest, g.slots, append(store.Beside(g.out), g.reuse))
	preview.Checks = []string{
		fmt.Sprintf("all %d fixtures load, none contradicts itself, and each validation starts", len(g.plan.Fixtures)),
		fmt.Sprintf("the inputs match whatever is stored, and %d trials can be reused", len(g.reusable)),
	}
	if len(g.bench.Harness.Info().Credentials) > 0 {
		credential := "NO credential was found"
		if name := adapter.Credential(g.bench.Harness); name != "" {
			credential = "a credential is present (" + name + "); it and the models' names are first tried by the run"
		}
		preview.Checks = append(preview.Checks, credential)
	}
	if g.format == "json" {
		return writeJSON(g.cmd.OutOrStdout(), preview)
	}
	preview.Text(g.cmd.OutOrStdout())
	return nil
}

func (g *gateRun) start(ctx context.Context) error {
	run, err := store.Acquire(g.out)
	if err != nil {
		return err
	}
	defer run.Release()
	if err := g.plan.Begin(run); err != nil {
		return err
	}
	if err := runner.Reuse(run, g.earlier, g.reusable); err != nil {
		return err
	}
	g.bench.Hide(append(g.plan.Answers(run.Dir), g.reuse)...)
	agents, err := runner.NewAgents(run, g.bench, g.plan.Suite)
	if err != nil {
		return err
	}
	if g.demo {
		doc.NewTerminal(g.cmd.ErrOrStderr()).Line(doc.Unsure, "Demo: both agents are scripts, not models.")
	}
	worker := &runner.Runner{Attempter: agents, Run: run, Remote: len(g.bench.Harness.Info().Credentials) > 0, Observe: func(trial *schemas.Trial, _ bool) {
		_ = incident.Open(run, trial) // At once, in case the run is killed. Any failure comes up again when it concludes.
	}}
	if err := g.fill(ctx, g.cmd, worker); err != nil {
		_, _ = conclude(run) // So that the saved reports are not stale. What stopped the run may stop this too.
		return err
	}
	return concludeAndShow(g.cmd, run, g.format)
}
