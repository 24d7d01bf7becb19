package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
)

type decideOptions struct {
	margins, aliases []string
	accept           bool
	note             string
	format           doc.Format
}

func newDecideCommand() *cobra.Command {
	var o decideOptions
	cmd := &cobra.Command{
		Use:   "decide RUN {--margin METRIC=X | --accept | --alias ASKED=SERVED} --note TEXT",
		Short: "Accept an unclear answer, or let the new model do a little worse",
		Long: `Decide a run again with another margin, or accept a hold that is only
statistical. From then on every report says that this was chosen after seeing
the results. Nothing overrides a reject.

--alias records that a model which was served under another name, as by a
gateway, is the one that was asked for. It also works on an A/B run.

Exit status: 0 promote, 1 reject, 2 could not run, 3 hold.`,
		Example: `  migrate decide migrate-runs/first --margin completion=0.05 \
      --note "One miss in twenty is bearable"`,
		Args: arguments(1, 1),
		RunE: o.run,
	}
	cmd.Flags().StringSliceVar(&o.margins, "margin", nil, "let the candidate do this much worse, as `METRIC=X`")
	cmd.Flags().BoolVar(&o.accept, "accept", false, "accept the hold as it stands")
	cmd.Flags().StringArrayVar(&o.aliases, "alias", nil, "vouch that two names are one model, as `ASKED=SERVED`")
	cmd.Flags().StringVar(&o.note, "note", "", "why; it is shown in every report")
	addFormatFlag(cmd.Flags(), &o.format, gateFormats...)
	return cmd
}

func (o *decideOptions) run(cmd *cobra.Command, args []string) error {
	margins, err := parseMargins(o.margins)
	if err != nil {
		return err
	}
	if err := require(cmd, "note"); err != nil {
		return err
	}
	if len(margins) == 0 && !o.accept && len(o.aliases) == 0 {
		return errors.New("there is nothing to decide; give --margin METRIC=X, --accept or --alias ASKED=SERVED")
	}
	decision := run.Decision{Margins: margins, Aliases: o.aliases, Accept: o.accept, Note: o.note}
	outcome, err := run.Amend(args[0], decision.Kind(), decision.Record, concludeEither)
	if err != nil {
		return err
	}
	if outcome.ab != nil {
		return showAB(cmd, outcome.ab, o.format)
	}
	return showConcluded(cmd, outcome.gate, o.format)
}
