package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/hooks/guard"
)

func newGuardCommand() *cobra.Command {
	var o guard.Options
	cmd := &cobra.Command{
		Use:   "guard --policy FILE",
		Short: "Stop an agent before it breaks one of your rules",
		Long: `A PreToolUse hook for Claude Code and Codex. It reads the call on stdin.

Exit status: 0 lets the call through. 2 blocks it, with the reason on stderr.
A call that cannot be judged is blocked. migrate.yaml is not read.`,
		Example: `  migrate guard --policy "$CLAUDE_PROJECT_DIR/policy.yaml" || exit 2`,
		Args:    arguments(0, 0),
		// This replaces the reading of migrate.yaml, since the agent could write one that names another role.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return require(cmd, "policy") },
		// Any error ends in exit status 2, which is what blocks.
		RunE: func(cmd *cobra.Command, _ []string) error {
			reason, err := guard.Judge(cmd.InOrStdin(), o)
			if err != nil {
				return fmt.Errorf("blocked, as the guard cannot judge the call: %w", err)
			}
			if reason != "" {
				return errors.New("blocked: " + reason)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&o.Policy, "policy", "", "your rules, in a YAML or JSON `file`; see migrate canary policy")
	cmd.Flags().StringVar(&o.Role, "role", "",
		"use the rules of the role with this `name` (default: the trial's or the task's)")
	cmd.Flags().StringVar(&o.Vault, "vault", "",
		"the vault's `folder` (default $CLAUDE_PROJECT_DIR, or else the agent's folder)")
	return cmd
}
