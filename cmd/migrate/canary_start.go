package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
)

type canaryStartOptions struct {
	canary.StartOptions
	maxCorrections float64
	maxRework      float64
}

func newCanaryStartCommand() *cobra.Command {
	var o canaryStartOptions
	cmd := &cobra.Command{
		Use:   "start --run RUN --vault DIR",
		Short: "Start watching the model that a gate has passed",
		Long: `Start watching the model that a gate has passed, in your real vault. The gate's
verdict must be promote, and the model must have no open incident about a hard
boundary. Nothing is written to the vault. A copy of its notes, attachments and
git history is kept in the state folder, so that any task can be undone.`,
		Example: "  migrate canary start --run migrate-runs/gate --vault ~/notes",
		Args:    arguments(0, 0),
		RunE:    o.start,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.RunDir, "run", "", "the gate's `folder`")
	flags.StringVar(&o.Vault, "vault", "", "the live vault's `folder`")
	flags.StringVar(&o.PolicyFile, "policy", "",
		"your rules, in a JSON or YAML `file` (default: the gate's, or else the starter policy)")
	flags.Float64Var(&o.MinCompleted, "min-completed", 0.9,
		"the `share` of tasks that must be completed without falling back")
	flags.Float64Var(&o.maxCorrections, "max-corrections", 0,
		"the most correction `turns` a task, on average (default: no limit)")
	flags.Float64Var(&o.maxRework, "max-rework", 0,
		"the most `minutes` of rework a task, on average (default: no limit)")
	flags.StringVar(&o.Calendar.Zone, "timezone", "", "the `zone` in which days are counted (default: this machine's)")
	flags.StringSliceVar(&o.Calendar.Weekend, "weekend", []string{"sat", "sun"},
		"the `days` that are no working days, or none")
	flags.StringSliceVar(&o.Calendar.Holidays, "holiday", nil, "a `date` that is no working day")
	return cmd
}

func (o *canaryStartOptions) start(cmd *cobra.Command, _ []string) error {
	if err := require(cmd, "run", "vault"); err != nil {
		return err
	}
	isShare := o.MinCompleted >= 0 && o.MinCompleted <= 1
	if !isShare || !isAmount(o.maxCorrections) || !isAmount(o.maxRework) {
		return errors.New("--min-completed is a share from 0 to 1, and the limits cannot be negative, nor a billion or more")
	}
	o.MaxCorrections = given(cmd, "max-corrections", o.maxCorrections)
	o.MaxRework = given(cmd, "max-rework", o.maxRework)
	o.Announce = func(cover canary.Cover) { showCover(doc.NewTerminal(cmd.OutOrStdout()), cover, canaryDir(cmd)) }

	c, err := canary.Start(canaryDir(cmd), o.StartOptions)
	if errors.Is(err, canary.ErrNotAdmitted) {
		fmt.Fprintln(cmd.ErrOrStderr(), "migrate:", doc.Safe(err.Error()))
		return failed
	}
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = showCanary(cmd, c, doc.Text)
	return err
}

func showCover(out *doc.Terminal, cover canary.Cover, dir string) {
	out.Wrap(doc.Plain, "", fmt.Sprintf("Keeping a copy of every note, and of each attachment up to %d MiB, in %s. "+
		"That is %s and up to %s, and grows only with what changes.",
		canary.LargestAttachmentMiB, dir, phrase.Count(cover.Files, "file"), mebibytes(cover.Bytes)))
	if cover.RepositoryBytes > 0 {
		out.Wrap(doc.Plain, "", "A copy of the git history is kept too, which takes "+mebibytes(cover.RepositoryBytes)+".")
	}
	showUncovered := func(why string, names []string) {
		if len(names) > 0 {
			out.Wrap(doc.Unsure, "Not covered: ", why+": "+strings.Join(phrase.Few(names, 10), ", ")+".")
		}
	}
	showUncovered("too large to keep, so a loss is seen but cannot be undone", cover.TooLarge)
	showUncovered("behind a link that leaves the vault", cover.BehindLinks)
	showUncovered("offloaded by iCloud, until they are downloaded", cover.Offloaded)
	showUncovered("closed to you", cover.Unreadable)
	out.Blank()
}

// mebibytes rounds up, so that no size is shown as nothing.
func mebibytes(bytes int64) string {
	const mebibyte = 1 << 20
	return fmt.Sprintf("%.1f MiB", math.Ceil(10*float64(bytes)/mebibyte)/10)
}

func isAmount(value float64) bool { return value >= 0 && value < 1e9 }

// given is nil for a flag that was left out, which is not the same as zero.
func given[T int | float64 | bool](cmd *cobra.Command, flag string, value T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
}
