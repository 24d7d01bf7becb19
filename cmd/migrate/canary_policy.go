package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
)

func newCanaryPolicyCommand() *cobra.Command {
	var file, note string
	cmd := &cobra.Command{
		Use:   "policy [--set FILE --note TEXT]",
		Short: "Print a starter policy, or correct the canary's",
		Long: `Print a starter policy, or correct the canary's. A correction applies to the open
task and all later ones, and every status mentions it. A stop that came from the
wrong rule can then be lifted: migrate canary review TASK --ruling lift.`,
		Example: `  migrate canary policy > policy.yaml
  migrate canary policy --set policy.yaml --note "The log runs newest first"`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("set") {
				_, err := fmt.Fprint(cmd.OutOrStdout(), canary.StarterPolicy)
				return err
			}
			if err := require(cmd, "set", "note"); err != nil {
				return err
			}
			return holdCanary(cmd, func(c *canary.Canary) error {
				if err := c.CorrectPolicy(file, note); err != nil {
					return err
				}
				_, err := showCanary(cmd, c, doc.Text)
				return err
			})
		},
	}
	cmd.Flags().StringVar(&file, "set", "", "put the policy in this `file` in the place of the canary's")
	cmd.Flags().StringVar(&note, "note", "", "why")
	return cmd
}
