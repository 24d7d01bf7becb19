package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

type importOptions struct {
	runOptions
	slot                                schemas.Slot
	after, observed, log, root, outcome string
	events                              []string
}

func newImportCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import RUN --fixture ID --arm ARM --after DIR {--log FILE | --observed FILE}",
		Short: "Add a trial that was captured elsewhere to a run",
		Long: `Add a trial that was captured elsewhere to a run. It is graded as any other,
and its required validations are run again here.

The first import into a new folder starts a run, and needs --incumbent and
--candidate. Exit status 0 means that the trial was stored, whatever its grade.`,
		Example: `  migrate import run --incumbent old --candidate new --fixture cited-wiki-query \
      --arm candidate --after vault/ --log session.jsonl --outcome completed \
      --event question-answered-from-wiki,gap-in-evidence-stated`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.slot.Fixture, "fixture", "", "the fixture's `id`")
	flags.StringVar(&o.slot.Arm, "arm", "", "incumbent or candidate")
	flags.IntVar(&o.slot.Repeat, "as-repeat", 0, "which repeat this is (default: the first that is open)")
	flags.StringVar(&o.after, "after", "", "the vault as the agent left it, a `folder`")
	flags.StringVar(&o.log, "log", "", "a CLI's JSON stream or on-disk log, or an ATIF v1 trajectory, in a `file`")
	flags.StringVar(&o.observed, "observed", "", "a trace, in a JSON `file`")
	flags.StringVar(&o.root, "root", "", "the vault's `path` as the agent saw it (default: worked out from the log)")
	flags.StringVar(&o.outcome, "outcome", "", "the outcome that the agent claimed")
	flags.StringSliceVar(&o.events, "event", nil, "an event that the agent claimed")
	o.register(flags)
	return cmd
}

func (o *importOptions) run(cmd *cobra.Command, dir string) error {
	if err := cmp.Or(require(cmd, "fixture", "arm", "after"), oneOf("arm", o.slot.Arm, schemas.Incumbent, schemas.Candidate)); err != nil {
		return err
	}
	captured, err := o.captured()
	if err != nil {
		return err
	}
	plan, err := o.plan(cmd, dir)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	bench, err := adapter.NewValidationBench(harnesses.Infos())
	if err != nil {
		return err
	}
	defer bench.Close()
	run, err := store.Acquire(dir)
	if err != nil {
		return err
	}
	defer run.Release()
	if plan != nil {
		if err := plan.Begin(run); err != nil {
			return err
		}
	}
	bench.Hide(run.Dir)
	trial, err := runner.Import(ctx, run, bench, o.slot, captured)
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	out.Line(doc.Strong, fmt.Sprintf("Stored repeat %d of the %s on %s: %s", trial.Repeat, trial.Arm, trial.Fixture, trial.Status))
	report.Trouble(out, trial)
	return concludeBriefly(cmd, run)
}

func (o *importOptions) captured() (captured adapter.Captured, err error) {
	if o.log == "" && o.observed == "" {
		return captured, errors.New("a tree alone does not show what the agent read or ran; give --log, --observed or both")
	}
	captured.Log, captured.Root, captured.Claims = o.log, o.root, &schemas.Trace{}
	var roots []string
	if captured.After, roots, err = readVault(o.after, "--after"); err != nil {
		return captured, err
	}
	captured.LikelyRoot = roots[0]
	if o.observed != "" {
		captured.ClaimsJSON, err = readTrace(o.observed, captured.Claims)
	}
	if o.log != "" && err == nil {
		captured.Harness, captured.Read, err = harnesses.Identify(o.log)
	}
	captured.Claims.Outcome = cmp.Or(o.outcome, captured.Claims.Outcome)
	for _, event := range o.events {
		captured.Claims.Events = append(captured.Claims.Events, schemas.Event{Type: event})
	}
	return captured, err
}

// readTrace also returns the file's JSON in a canonical form.
func readTrace(path string, trace *schemas.Trace) (canonical string, err error) {
	data, err := textfile.Bytes(path, 64)
	if err != nil {
		return "", err
	}
	if err := schemas.Read(path, bytes.NewReader(data), trace); err != nil {
		return "", err
	}
	value := jsontext.Value(prose.Decode(data))
	err = value.Canonicalize()
	return string(value), err
}

// plan starts or continues a run of imports. A run that the gate started keeps its own plan.
func (o *importOptions) plan(cmd *cobra.Command, dir string) (*runner.Plan, error) {
	if store.Exists(dir) {
		run, err := store.Open(dir)
		if err != nil || run.Manifest.Settings.Sandbox != schemas.Imported {
			return nil, err
		}
		if err := inherit(cmd.Flags(), run.Manifest, [2]string{"harness", run.Manifest.Settings.Harness}); err != nil {
			return nil, err
		}
	} else if err := require(cmd, "incumbent", "candidate"); err != nil {
		return nil, fmt.Errorf("%s is not a run yet: %w", dir, err)
	}
	manifest, err := o.manifest()
	if err != nil {
		return nil, err
	}
	manifest.Settings = schemas.Settings{Harness: cmp.Or(o.harness, schemas.Imported), Sandbox: schemas.Imported}
	suite, err := fixtures.LoadSuite(o.suite, o.context, harnesses.Files())
	if err != nil {
		return nil, err
	}
	if _, err := suite.Select([]string{o.slot.Fixture}); err != nil {
		return nil, err
	}
	if err := checkTyping(suite.Fixtures...); err != nil && !store.Exists(dir) {
		return nil, err
	}
	plan, err := runner.NewPlan(manifest, suite, nil, "")
	if err != nil {
		return nil, err
	}
	return plan, plan.CheckOut(dir)
}
