package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryStatusCommand() *cobra.Command {
	var format doc.Format
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say whether you can switch yet, and what to do next",
		Long: "Say whether you can switch yet, and what to do next. The tasks follow.\n\n" +
			"Exit status: 0 ready or promoted, 1 stopped or rolled back, 2 could not run, 3 running.",
		Example: "  migrate canary status --format markdown",
		Args:    arguments(0, 0),
		RunE: withCanary(func(cmd *cobra.Command, c *canary.Canary, _ []string) error {
			state, err := showCanary(cmd, c, format)
			if err != nil {
				return err
			}
			return canaryExit(state)
		}),
	}
	addFormatFlag(cmd.Flags(), &format, doc.Text, doc.JSON, doc.Markdown, doc.HTML)
	return cmd
}

func showCanary(cmd *cobra.Command, c *canary.Canary, format doc.Format) (schemas.CanaryState, error) {
	status, err := c.Status()
	if err != nil {
		return "", err
	}
	if format == doc.Markdown || format == doc.HTML {
		status = report.WithoutPrompts(status)
	} else {
		addTypedDir(cmd, &status.Next)
	}
	layout := report.Canary(status).Scrubbed(scrub.New(c.PrivateValues()))
	return status.State, layout.Renderers(doc.StoredJSON(status)).Write(cmd.OutOrStdout(), format)
}

// addTypedDir keeps the next command to the same canary. A report that may be shared does without, since it is a path.
func addTypedDir(cmd *cobra.Command, next *schemas.Next) {
	if typed(cmd.Flags(), "dir") && strings.HasPrefix(next.Command, "migrate canary ") {
		next.Command += " --dir " + shell.Quote(cmd.Flag("dir").Value.String())
	}
}

func newCanaryModelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "model",
		Short:   "Print the model to use now: the new one, or the old one after a stop",
		Example: `  codex -m "$(migrate canary model)"`,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			model, err := canary.ModelToUse(canaryDir(cmd)) // Even with an error, it may name the safe choice.
			if model != "" {
				fmt.Fprintln(cmd.OutOrStdout(), doc.SafeLine(model))
			}
			return err
		},
	}
}

func newCanaryDecisionCommand(kind schemas.EntryKind, short string) *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     string(kind),
		Short:   short,
		Example: "  migrate canary " + string(kind),
		Args:    arguments(0, 0),
		RunE: withCanary(func(cmd *cobra.Command, c *canary.Canary, _ []string) error {
			if err := c.Decide(kind, note); err != nil {
				return err
			}
			status, err := c.Status()
			if err != nil {
				return err
			}
			out := doc.NewTerminal(cmd.OutOrStdout())
			if kind == schemas.PromoteEntry {
				for _, notice := range status.Notices {
					out.Wrap(doc.Unsure, "** ", notice)
				}
			}
			out.Line(doc.Strong, "Recorded. The default model should now be "+status.Model+".")
			arm := schemas.Incumbent
			if status.State == schemas.Promoted {
				arm = schemas.Candidate
			}
			showModelSetting(out, c.Terms().Run.SettingsOf(arm).Harness, status.Model)
			return nil
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "why")
	return cmd
}

func showModelSetting(out *doc.Terminal, harness, model string) {
	setting := harnesses.Info(harness).DefaultModel
	if setting.File == "" {
		out.Line(doc.Plain, "migrate changes no setting itself. Change it wherever your agent takes its model from.")
		return
	}
	out.Line(doc.Plain, "migrate changes no setting itself. In "+setting.File+", set:")
	out.Line(doc.Strong, "  "+setting.Line(model))
}
