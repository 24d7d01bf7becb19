package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/examples/rules"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/review"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

func newABRunCommand() *cobra.Command {
	var o abRunOptions
	cmd := &cobra.Command{
		Use:   "run PATH... --harness NAME --model MODEL",
		Short: "Run a model without a rule and with it, and compare",
		Long: `Run a model without a rule and with it, matched in all else, and compare.

PATH holds *.fixture.md files or skill scenarios, or with --rule a suite of vault
fixtures. The same --out resumes a run, and takes what is left out from it.

Exit status: 0 every rule has a delta and the skills meet their target, 1 not so,
2 could not run, 3 too few runs or something is unscored.`,
		Example: `  migrate ab run --demo
  migrate ab run tests --harness anthropic --model LARGE --model SMALL --verifier SMALL
  migrate ab run --rule cite.md --fixture cited-wiki-query --harness claude --model sonnet`,
		Args: arguments(0, math.MaxInt),
		RunE: o.run,
	}
	o.register(cmd.Flags())
	return cmd
}

func (o *abRunOptions) run(cmd *cobra.Command, paths []string) error {
	o.Paths = paths
	if err := o.complete(cmd); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	inputs, vault, err := o.load()
	if err != nil {
		return err
	}
	o.makeAbsolute()
	trials := &ab.Trials{Inputs: inputs}
	manifest := schemas.Manifest{Arms: ab.Arms(o.models), Repeats: o.repeats, Migrate: version(), Demo: o.demo, Limits: o.limits(), AB: &o.ABSettings}
	manifest.Settings = schemas.Settings{Harness: o.harness, Timeout: o.timeout.String()}
	if err := o.connect(trials); err != nil {
		return err
	}
	var harness adapter.Info
	if trials.Bench != nil {
		defer trials.Bench.Close()
		if manifest.Settings, err = o.settings(o.harness, trials.Bench); err != nil {
			return err
		}
		if !o.direct() {
			harness = trials.Bench.Harness.Info()
		}
	}
	plan, err := inputs.Plan(manifest, harness.Contract, store.Beside(o.out))
	if err == nil && vault != nil {
		selected, _ := vault.Select(o.only) // The plan has found them all.
		var warnings []string
		warnings, err = audit.Unpassable(ctx, trials.Bench, vault, selected, store.Exists(o.out))
		trials.Warnings = append(trials.Warnings, warnings...)
	}
	if err == nil && !o.direct() {
		err = plan.Survey(trials.Bench)
	}
	if err == nil {
		err = plan.CheckOut(o.out)
	}
	if err == nil {
		trials.Run, err = store.AB.Acquire(o.out)
	}
	if err != nil {
		return err
	}
	defer trials.Run.Release()
	if err := o.start(ctx, cmd, plan, trials, o.direct() || len(harness.Credentials) > 0); err != nil {
		if trials.Run.Manifest != nil {
			_, _ = concludeAB(trials.Run) // So that the saved reports are not stale. What stopped the run may stop this too.
		}
		return err
	}
	view, err := concludeAB(trials.Run)
	if err == nil && o.apply {
		err = inputs.Apply(view.Report, doc.NewTerminal(cmd.ErrOrStderr()))
	}
	if err != nil {
		return err
	}
	return view.show(cmd.OutOrStdout(), o.format)
}

// load reads the fixtures. The suite is nil unless they are vault fixtures.
func (o *abRunOptions) load() (inputs *ab.Inputs, suite *fixtures.Suite, err error) {
	paths := o.Paths
	if o.Rule != "" {
		if suite, err = fixtures.LoadSuite(append(slices.Clone(paths), o.suite)[0], o.context, harnesses.Files()); err == nil {
			inputs, err = ab.LoadVault(suite, o.only, &o.ABSettings)
		}
		o.Paths = nil // The manifest names the suite.
		return inputs, suite, err
	}
	if o.demo {
		dir, err := os.MkdirTemp("", "migrate-examples-")
		if err != nil {
			return nil, nil, err
		}
		defer os.RemoveAll(dir)
		if paths = []string{dir}; os.CopyFS(dir, rules.FS) != nil {
			return nil, nil, fmt.Errorf("cannot write the examples to %s; check $TMPDIR", dir)
		}
	}
	inputs, err = ab.Load(paths, &o.ABSettings, o.direct())
	return inputs, nil, err
}

// connect gives the trials their subject, and what the checks need. It makes no call.
func (o *abRunOptions) connect(trials *ab.Trials) (err error) {
	var harness adapter.Harness
	if o.direct() {
		trials.Subject, err = o.newClient(o.harness, &o.BaseURL, o.timeout)
	} else if harness, err = harnesses.Find(o.harness, o.command); err != nil {
		err = fmt.Errorf("%w; or an API: anthropic, openai", err)
	}
	switch {
	case err != nil:
	case o.Verifier != "":
		trials.Verifier, err = o.newVerifier(o.harness, o.timeout)
	case trials.NeedsVerifier:
		err = errors.New("some checks are in plain words, which only a model can decide; name a cheap one with --verifier MODEL, or write them as `check: ...`")
	}
	if err == nil && (harness != nil || trials.RunsCommands) {
		trials.Bench, err = o.newBench(harness)
	}
	return err
}

func (o *abRunOptions) start(ctx context.Context, cmd *cobra.Command, plan *runner.Plan, trials *ab.Trials, remote bool) error {
	run := trials.Run
	if err := plan.Begin(run); err != nil {
		return err
	}
	if trials.Bench != nil {
		trials.Bench.Hide(append(plan.Answers(run.Dir), trials.Secrets()...)...)
	}
	if !o.direct() {
		announceReach(cmd.ErrOrStderr(), run.Manifest, trials.Bench)
	}
	warnings := slices.Concat(trials.Warnings, o.Skipped)
	if o.demo {
		warnings = append(warnings, ab.DemoNotice)
	}
	for _, warning := range warnings {
		doc.NewTerminal(cmd.ErrOrStderr()).Line(doc.Unsure, warning)
	}
	worker := &runner.Runner{Run: run, Remote: remote, Observe: func(trial *schemas.Trial, _ bool) { logCalls(cmd.ErrOrStderr(), trial, trial.Calls) }}
	var err error
	if worker.Attempter, err = trials.Attempter(); err != nil {
		return err
	}
	if err := o.fill(ctx, cmd, worker); err != nil || trials.Verifier == nil || o.Rule == "" || !worker.MaySpend(nil) || ctx.Err() != nil {
		return err
	}
	_, err = verifyCitations(ctx, cmd, run, trials.Verifier, o.TokenCap, worker.MaySpend)
	return err
}

// logCalls writes a line for each call. On a terminal it first clears the progress line, which is drawn again.
func logCalls(w io.Writer, trial *schemas.Trial, calls []schemas.Call) {
	for _, call := range calls {
		if doc.IsTerminal(w) {
			fmt.Fprint(w, "\r\x1b[K")
		}
		doc.NewTerminal(w).Line(doc.Faint, fmt.Sprintf("call %s, %s %s: %s", review.Name(trial), call.Role, call.Model, ab.Spending(call.Usage)))
	}
}
