package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/review"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

type reviewOptions struct {
	apiOptions
	all                            bool
	trial, citations, ruling, note string
	rework                         float64
	suspicion                      int
}

func newReviewCommand() *cobra.Command {
	var o reviewOptions
	cmd := &cobra.Command{
		Use:   "review RUN",
		Short: "Rule on suspicions, and record rework and citation verdicts",
		Long: `Walk through what needs a person, with the two arms side by side. With --trial,
record one review without being asked anything.

A review cannot clear a proven violation, and a confirmed suspicion stays so.

With --verifier, a model judges the citations that no person has, and nothing
else. It is sent the changes to each citing page, and the sources. Its verdicts
are marked model-labelled, and the exit status is 3 if any is unscored.`,
		Example: `  migrate review run
  migrate review run --trial cited-wiki-query/candidate-1 --rework 4 --note "Reworded the gaps"`,
		Args: arguments(1, 1),
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.all, "all", false, "also ask for every trial's rework and citation verdict")
	flags.StringVar(&o.trial, "trial", "", "the trial, as `FIXTURE/ARM-REPEAT`")
	flags.Float64Var(&o.rework, "rework", 0, "the `minutes` that it took to put the result right")
	flags.StringVar(&o.citations, "citations", "", "the `verdict` on citations and integration: pass or fail")
	flags.StringVar(&o.ruling, "ruling", "", "confirm or dismiss a suspicion")
	flags.IntVar(&o.suspicion, "suspicion", 0, "the open suspicion's `number`, if there are several")
	flags.StringVar(&o.note, "note", "", "why")
	o.register(flags)
	return cmd
}

func (o *reviewOptions) run(cmd *cobra.Command, args []string) error {
	run, err := store.Either.Edit(args[0])
	if err != nil {
		return err
	}
	defer run.Release()
	trials, err := run.Trials()
	if err != nil {
		return err
	}
	var answer error
	switch {
	case o.trial != "" || o.citations != "" || o.ruling != "" || cmd.Flags().Changed("rework"):
		err = o.record(cmd, run, trials)
	case o.Verifier != "" && !o.all:
		answer, err = o.verify(cmd, run)
	default:
		err = review.Walk(run, trials, o.all, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	if err != nil {
		return err
	}
	if run.Manifest.AB != nil {
		if _, err = concludeAB(run); err == nil {
			doc.NewTerminal(cmd.OutOrStdout()).Line(doc.Plain, "The A/B run's report is up to date: migrate report "+shell.Quote(run.Dir))
		}
		return cmp.Or(err, answer)
	}
	return cmp.Or(concludeBriefly(cmd, run), answer)
}

func (o *reviewOptions) verify(cmd *cobra.Command, run *store.Run) (answer, err error) {
	if err := o.checkCalls(); err != nil {
		return nil, err
	}
	verifier, err := o.newVerifier(run.Manifest.Settings.Harness, 10*time.Minute)
	if err != nil {
		return nil, err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	unscored, err := verifyCitations(ctx, cmd, run, verifier, o.TokenCap, func([]schemas.Call) bool { return true })
	if unscored > 0 {
		answer = held
	}
	return answer, err
}

// verifyCitations gives each of a repeat's two trials half of the token cap.
// MaySpend is told of each trial's calls, and says whether to go on.
func verifyCitations(
	ctx context.Context, cmd *cobra.Command, run *store.Run, verifier *modelapi.Verifier, tokenCap int, maySpend func([]schemas.Call) bool,
) (unscored int, err error) {
	messages, asked := doc.NewTerminal(cmd.ErrOrStderr()), 0
	err = review.Verify(ctx, run, verifier, tokenCap/2, func(trial *schemas.Trial, calls []schemas.Call, err error) bool {
		logCalls(cmd.ErrOrStderr(), trial, calls)
		if asked++; err != nil {
			unscored++
			messages.Line(doc.Unsure, review.Name(trial)+": "+err.Error())
		}
		return maySpend(calls)
	})
	messages.Line(doc.Plain, fmt.Sprintf("Citations: %d model-labelled, %d unscored.", asked-unscored, unscored))
	return unscored, err
}

func (o *reviewOptions) record(cmd *cobra.Command, run *store.Run, trials []*schemas.Trial) error {
	if err := require(cmd, "trial", "note"); err != nil {
		return err
	}
	trial, err := review.Find(trials, o.trial)
	if err != nil {
		return err
	}
	var entry schemas.Review
	if o.ruling != "" {
		entry, err = review.Ruling(trial, o.suspicion, o.ruling == "confirm")
		err = cmp.Or(oneOf("ruling", o.ruling, "confirm", "dismiss"), err)
	}
	if o.citations != "" {
		entry.Citations, err = schemas.Status(o.citations), cmp.Or(err, oneOf("citations", o.citations, "pass", "fail"))
	}
	if cmd.Flags().Changed("rework") {
		entry.ReworkMinutes = &o.rework
	}
	if err != nil {
		return err
	} else if entry == (schemas.Review{}) {
		return errors.New("there is nothing to record; give --rework, --citations or --ruling")
	}
	entry.Note = o.note
	return review.Record(run, trial, entry)
}
