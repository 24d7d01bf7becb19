package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryStatusCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show the tasks, the calendar and what is still missing",
		Long:    "Show the tasks, the calendar and what is still missing.\n\nExit status: 0 ready or promoted, 1 stopped or rolled back, 2 could not run, 3 running.",
		Example: "  migrate canary status --format markdown",
		Args:    arguments(0, 0),
		RunE: withCanary(func(cmd *cobra.Command, c *canary.Canary, _ []string) error {
			if err := oneOf("format", format, "text", "json", "markdown", "html"); err != nil {
				return err
			}
			state, err := showCanary(cmd, c, format)
			return cmp.Or(err, canaryExit(state))
		}),
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, json, markdown or html")
	return cmd
}

func showCanary(cmd *cobra.Command, c *canary.Canary, format string) (schemas.CanaryState, error) {
	status, err := c.Status()
	if err != nil {
		return "", err
	}
	policy := c.Terms().Policy
	private := slices.Clone(policy.PrivateText.Values)
	for name := range policy.Roles {
		role, _ := policy.For(name)
		private = append(private, role.PrivateText.Values...)
	}
	return status.State, render(cmd.OutOrStdout(), format, status, report.Canary(status, scrub.New(private)))
}

func newCanaryModelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "model",
		Short:   "Print the model to use now: the candidate, or the incumbent once stopped",
		Example: `  codex -m "$(migrate canary model)"`,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var model string
			err := holdCanary(cmd, func(c *canary.Canary) error {
				status, err := c.Status()
				if err == nil {
					model = status.Model
				}
				return err
			})
			if err != nil { // A shell goes on with whatever we print, so let that be the safe choice.
				model = canary.Fallback(canaryDir(cmd))
			}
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
		Use: string(kind), Short: short, Example: "  migrate canary " + string(kind), Args: arguments(0, 0),
		RunE: withCanary(func(cmd *cobra.Command, c *canary.Canary, _ []string) error {
			if err := c.Decide(kind, note); err != nil {
				return err
			}
			status, err := c.Status()
			if err != nil {
				return err
			}
			out, run, model := doc.NewTerminal(cmd.OutOrStdout()), c.Terms().Run, status.Model
			if kind == schemas.PromoteEntry {
				for _, notice := range status.Notices {
					out.Wrap(doc.Unsure, "** ", notice)
				}
			}
			out.Line(doc.Strong, "Recorded. The default model should now be "+model+".")
			if setting, known := modelSettings[run.Settings.Harness]; known {
				out.Line(doc.Plain, "migrate changes no setting itself. In "+setting[0]+", set:")
				out.Line(doc.Strong, "  "+fmt.Sprintf(setting[1], strconv.Quote(model)))
			} else {
				out.Line(doc.Plain, "migrate changes no setting itself. Change it wherever your agent takes its model from.")
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "why")
	return cmd
}

// modelSettings says where each harness keeps its default model, and how it is written there.
var modelSettings = map[string][2]string{
	"claude":   {"~/.claude/settings.json", `"model": %s`},
	"codex":    {"~/.codex/config.toml", `model = %s`},
	"gemini":   {"~/.gemini/settings.json", `"model": {"name": %s}`},
	"opencode": {"~/.config/opencode/opencode.json", `"model": %s`},
}
