package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/review"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

const verifierTimeout = 10 * time.Minute

type reviewOptions struct {
	settings                       schemas.ABSettings
	api                            apiFlags
	all                            bool
	trial, citations, ruling, note string
	rework                         float64
	suspicion                      int
}

func newReviewCommand() *cobra.Command {
	var o reviewOptions
	cmd := &cobra.Command{
		Use:   "review RUN",
		Short: "Judge what the checks could not settle",
		Long: `Show each result that the checks could not settle, for you to confirm or
dismiss. With --trial, record one review without being asked anything.

A review cannot clear a proven violation, and a confirmed suspicion stays so.

With --verifier, a model judges the citations that no person has, and nothing
else. It is sent the changes to each citing page, and the sources. Its verdicts
are marked model-labelled, and the exit status is 3 if any is unscored.`,
		Example: `  migrate review migrate-runs/first
  migrate review migrate-runs/first --trial cited-wiki-query/candidate-1 \
      --rework 4 --note "Reworded the gaps"`,
		Args: arguments(1, 1),
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.all, "all", false, "also ask for every trial's rework and citation verdict")
	flags.StringVar(&o.trial, "trial", "", "the trial, as `FIXTURE/ARM-REPEAT`")
	flags.Float64Var(&o.rework, "rework", 0, "the `minutes` that it took to put the result right")
	flags.StringVar(&o.citations, "citations", "", "the `verdict` on citations and integration: pass or fail")
	restrict(flags, "citations", "pass", "fail")
	flags.StringVar(&o.ruling, "ruling", "", "confirm or dismiss a suspicion")
	restrict(flags, "ruling", "confirm", "dismiss")
	flags.IntVar(&o.suspicion, "suspicion", 0, "the open suspicion's `number`, if there are several")
	flags.StringVar(&o.note, "note", "", "why")
	o.api.register(flags, &o.settings)
	return cmd
}

func (o *reviewOptions) run(cmd *cobra.Command, args []string) error {
	unscored := 0
	addReviews := func(stored *store.Run) (err error) {
		unscored, err = o.addReviews(cmd, stored)
		return err
	}
	outcome, err := run.Amend(args[0], store.Either, addReviews, concludeEither)
	if err != nil {
		return err
	}
	if outcome.ab != nil {
		line := "The A/B run's report is up to date: migrate report " + shell.Quote(outcome.ab.Run.Dir)
		doc.NewTerminal(cmd.OutOrStdout()).Line(doc.Plain, line)
	} else {
		showVerdictLine(cmd, outcome.gate)
	}
	if unscored > 0 {
		return held
	}
	return nil
}

// addReviews takes them from the flags, a verifier or a person. It counts the citations that a verifier left unscored.
func (o *reviewOptions) addReviews(cmd *cobra.Command, stored *store.Run) (unscored int, err error) {
	trials, err := stored.Trials()
	if err != nil {
		return 0, err
	}
	switch {
	case o.trial != "" || o.citations != "" || o.ruling != "" || cmd.Flags().Changed("rework"):
		return 0, o.record(cmd, stored, trials)
	case o.settings.Verifier != "" && !o.all:
		return o.verify(cmd, stored)
	}
	return 0, review.Walk(stored, trials, o.all, cmd.InOrStdin(), cmd.OutOrStdout())
}

func (o *reviewOptions) verify(cmd *cobra.Command, stored *store.Run) (unscored int, err error) {
	if err := o.api.complete(&o.settings); err != nil {
		return 0, err
	}
	verifier, err := ab.VerifierOfRun(&o.settings, stored, verifierTimeout)
	if err != nil {
		return 0, err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	noLimit := func([]schemas.Call) bool { return true }
	return ab.VerifyCitations(ctx, stored, verifier, o.settings.TokenCap, noLimit, cmd.ErrOrStderr())
}

// record stores the one review that the flags give.
func (o *reviewOptions) record(cmd *cobra.Command, stored *store.Run, trials []*schemas.Trial) error {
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
		if err != nil {
			return err
		}
	}
	entry.Citations = schemas.Status(o.citations)
	if cmd.Flags().Changed("rework") {
		entry.ReworkMinutes = &o.rework
	}
	if entry == (schemas.Review{}) {
		return errors.New("there is nothing to record; give --rework, --citations or --ruling")
	}
	entry.Note = o.note
	return review.Record(stored, trial, entry)
}
