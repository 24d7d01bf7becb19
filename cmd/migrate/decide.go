package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/evaluator/gate"
	runner "github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

type decideOptions struct {
	margins, aliases []string
	accept           bool
	note, format     string
}

func newDecideCommand() *cobra.Command {
	var o decideOptions
	cmd := &cobra.Command{
		Use:   "decide RUN {--margin METRIC=X | --accept | --alias ASKED=SERVED} --note TEXT",
		Short: "Decide a run again with another margin, or accept a statistical hold",
		Long: `Decide a run again with another margin, or accept a hold that is only
statistical. From then on every report says that this was chosen after seeing
the results. Nothing overrides a reject.

--alias records that a model which was served under another name, as by a
gateway, is the one that was asked for. It also works on an A/B run.

Exit status: 0 promote, 1 reject, 2 could not run, 3 hold.`,
		Example: `  migrate decide run --margin completion=0.05 --note "One miss in twenty is bearable"`,
		Args:    arguments(1, 1),
		RunE:    o.run,
	}
	cmd.Flags().StringSliceVar(&o.margins, "margin", nil, "tolerate a loss this large, as `METRIC=X`")
	cmd.Flags().BoolVar(&o.accept, "accept", false, "accept the hold as it stands")
	cmd.Flags().StringArrayVar(&o.aliases, "alias", nil, "vouch that two names are one model, as `ASKED=SERVED`")
	cmd.Flags().StringVar(&o.note, "note", "", "why; it is shown in every report")
	cmd.Flags().StringVar(&o.format, "format", "text", strings.Join(formats, ", "))
	return cmd
}

func (o *decideOptions) run(cmd *cobra.Command, args []string) error {
	margins, err := parseMargins(o.margins)
	if err := cmp.Or(err, require(cmd, "note"), oneOf("format", o.format, formats...)); err != nil {
		return err
	}
	kind := store.Gate
	if len(margins) == 0 && !o.accept {
		if len(o.aliases) == 0 {
			return errors.New("there is nothing to decide; give --margin METRIC=X, --accept or --alias ASKED=SERVED")
		}
		kind = store.Either
	}
	run, err := kind.Edit(args[0])
	if err != nil {
		return err
	}
	defer run.Release()
	if err := o.amend(run, margins); err != nil {
		return err
	}
	if run.Manifest.AB == nil {
		return concludeAndShow(cmd, run, o.format)
	}
	view, err := concludeAB(run)
	if err != nil {
		return err
	}
	return view.show(cmd.OutOrStdout(), o.format)
}

// amend stores all that was decided, or none of it.
func (o *decideOptions) amend(run *store.Run, margins map[schemas.Metric]float64) error {
	trials, err := run.Trials()
	if err != nil {
		return err
	}
	manifest := run.Manifest
	record := func(amendment schemas.Amendment) {
		amendment.Time, amendment.Note = time.Now().UTC(), o.note
		manifest.Amendments = append(manifest.Amendments, amendment)
	}
	runner.SetMargins(manifest, margins, o.note)
	for _, pair := range o.aliases {
		asked, served, _ := strings.Cut(pair, "=")
		happened := func(t *schemas.Trial) bool {
			return manifest.Model(t.Arm) == asked && slices.Contains(t.ServedModels, served)
		}
		if !slices.ContainsFunc(trials, happened) {
			return fmt.Errorf("--alias %s: no trial asked for %q and was served %q; `migrate report` shows both names", pair, asked, served)
		}
		record(schemas.Amendment{Kind: schemas.AliasDeclared, Detail: pair, Alias: schemas.Alias{Asked: asked, Served: served}})
	}
	if o.accept {
		acceptance, err := gate.Acceptance(manifest, trials)
		if err != nil {
			return err
		}
		record(acceptance)
	}
	return run.SaveManifest(manifest)
}
