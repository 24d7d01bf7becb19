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
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

const mostTraceMiB = 64

type importOptions struct {
	spec                                run.Spec
	metrics                             metricFlags
	slot                                schemas.Slot
	after, observed, log, root, outcome string
	events                              []string
}

func newImportCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import RUN --fixture ID --arm ARM --after DIR {--log FILE | --observed FILE}",
		Short: "Grade a task that was done in another app",
		Long: `Add a trial that was captured elsewhere to a run. It is graded as any other,
and its required validations are run again here.

The first import into a new folder starts a run, and needs --incumbent and
--candidate. If the arms had different CLIs, say so: MODEL,harness=claude.
Exit status 0 means that the trial was stored, whatever its grade.`,
		Example: `  migrate import migrate-runs/first --incumbent old --candidate new \
      --fixture cited-wiki-query --arm candidate --after vault/ \
      --log session.jsonl --outcome completed \
      --event question-answered-from-wiki,gap-in-evidence-stated`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.slot.Fixture, "fixture", "", "the fixture's `id`")
	flags.StringVar(&o.slot.Arm, "arm", "", "which model did the work: incumbent or candidate")
	restrict(flags, "arm", schemas.Incumbent, schemas.Candidate)
	flags.IntVar(&o.slot.Repeat, "as-repeat", 0, "which repeat this is (default: the first that is open)")
	flags.StringVar(&o.after, "after", "", "the vault as the agent left it, a `folder`")
	flags.StringVar(&o.log, "log", "", "a CLI's JSON stream or on-disk log, or an ATIF v1 trajectory, in a `file`")
	flags.StringVar(&o.observed, "observed", "", "a trace, in a JSON `file`")
	flags.StringVar(&o.root, "root", "", "the vault's `path` as the agent saw it (default: worked out from the log)")
	flags.StringVar(&o.outcome, "outcome", "", "the outcome that the agent claimed")
	flags.StringSliceVar(&o.events, "event", nil, "an event that the agent claimed")
	o.spec.Repeats = schemas.DefaultRepeats
	registerComparison(flags, &o.spec)
	o.metrics.register(flags)
	completeFixtureIDs(cmd)
	return cmd
}

func (o *importOptions) run(cmd *cobra.Command, dir string) error {
	if err := require(cmd, "fixture", "arm", "after"); err != nil {
		return err
	}
	captured, err := o.captured()
	if err != nil {
		return err
	}
	o.spec.Dir = dir
	if err := o.complete(cmd); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	outcome, err := run.Import(ctx, &o.spec, o.slot, captured, func(trial *schemas.Trial) { showImported(cmd, trial) })
	if err != nil {
		return err
	}
	showVerdictLine(cmd, outcome)
	return nil
}

func showImported(cmd *cobra.Command, trial *schemas.Trial) {
	out := doc.NewTerminal(cmd.OutOrStdout())
	out.Line(doc.Strong,
		fmt.Sprintf("Stored repeat %d of the %s on %s: %s", trial.Repeat, trial.Arm, trial.Fixture, trial.Status))
	report.WriteFaults(out, trial)
}

// complete fills in what the run implies, or needs both models for a new one.
func (o *importOptions) complete(cmd *cobra.Command) error {
	if err := o.readArms(cmd); err != nil {
		return err
	}
	if store.Exists(o.spec.Dir) {
		specCounts, err := o.spec.ResumeImport(givenFlags(cmd))
		if err != nil || !specCounts {
			return err
		}
	} else if err := requireArms(cmd, &o.spec, false); err != nil {
		return fmt.Errorf("%s is not a run yet: %w", o.spec.Dir, err)
	}
	return completeComparison(&o.spec, o.metrics)
}

// readArms lets a run that has begun choose its own among the candidates that the configuration lists for a gate.
func (o *importOptions) readArms(cmd *cobra.Command) error {
	candidates, err := readArms(cmd, &o.spec)
	switch {
	case err != nil || len(candidates) == 0:
		return err
	case len(candidates) == 1:
		o.spec.SetCandidate(candidates[0])
	case store.Exists(o.spec.Dir) && !typed(cmd.Flags(), "candidate"):
		cmd.Flag("candidate").Changed = false
	default:
		return errors.New("a run of imports has one candidate; give --candidate once, and import each into its own run")
	}
	return nil
}

// captured reads the files that the flags name.
func (o *importOptions) captured() (adapter.Captured, error) {
	captured := adapter.Captured{Log: o.log, Root: o.root, Claims: &schemas.Trace{}}
	if o.log == "" && o.observed == "" {
		return captured, errors.New("a tree alone does not show what the agent read or ran; give --log, --observed or both")
	}
	after, roots, err := readVault(o.after, "--after")
	if err != nil {
		return captured, err
	}
	captured.After = after
	captured.LikelyRoot = roots[0]
	if o.observed != "" {
		captured.ClaimsJSON, err = readTrace(o.observed, captured.Claims)
		if err != nil {
			return captured, err
		}
	}
	if o.log != "" {
		captured.Harness, captured.Read, err = harnesses.Identify(o.log)
		if err != nil {
			return captured, err
		}
	}
	captured.Claims.Outcome = cmp.Or(o.outcome, captured.Claims.Outcome)
	for _, event := range o.events {
		captured.Claims.Events = append(captured.Claims.Events, schemas.Event{Type: event})
	}
	return captured, nil
}

// readTrace also returns the file's JSON in a canonical form.
func readTrace(path string, trace *schemas.Trace) (canonical string, err error) {
	data, err := textfile.Bytes(path, mostTraceMiB)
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
