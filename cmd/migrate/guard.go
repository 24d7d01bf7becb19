package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/hooks/guard"
)

const maxPayloadMiB = 64

type guardOptions struct{ policy, role, vault string }

func newGuardCommand() *cobra.Command {
	var o guardOptions
	cmd := &cobra.Command{
		Use:   "guard --policy FILE",
		Short: "Block a tool call that would cross a policy's boundaries",
		Long: `A PreToolUse hook for Claude Code and Codex. It reads the call on stdin.

Exit status: 0 lets the call through. 2 blocks it, with the reason on stderr.
A call that cannot be judged is blocked. migrate.yaml is not read.`,
		Example: `  migrate guard --policy "$CLAUDE_PROJECT_DIR/policy.yaml" || exit 2`,
		Args:    arguments(0, 0),
		// The agent could write a migrate.yaml that names another role.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return require(cmd, "policy") },
		// Any error ends in exit status 2, which is what blocks.
		RunE: func(cmd *cobra.Command, _ []string) error {
			reason, err := o.judge(cmd.InOrStdin())
			if err != nil {
				return fmt.Errorf("blocked, as the guard cannot judge the call: %w", err)
			} else if reason != "" {
				return errors.New("blocked: " + reason)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&o.policy, "policy", "", "the boundaries, in a YAML or JSON `file`; see migrate canary policy")
	cmd.Flags().StringVar(&o.role, "role", "", "use the boundaries of the role with this `name`")
	cmd.Flags().StringVar(&o.vault, "vault", "", "the vault's `folder` (default $CLAUDE_PROJECT_DIR, or else the agent's folder)")
	return cmd
}

func (o guardOptions) judge(stdin io.Reader) (reason string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal fault: %v", cause)
		}
	}()
	payload, err := io.ReadAll(io.LimitReader(stdin, maxPayloadMiB<<20+1))
	if err != nil || len(payload) > maxPayloadMiB<<20 {
		return "", cmp.Or(err, fmt.Errorf("the payload is larger than the limit of %d MiB", maxPayloadMiB))
	}
	policy, err := canary.ReadPolicy(o.policy)
	if err != nil {
		return "", err
	}
	want, err := canary.Boundaries(policy, o.role)
	if err != nil {
		return "", err
	}
	return guard.Check(payload, guard.Rules{Expected: want, Vault: cmp.Or(o.vault, os.Getenv("CLAUDE_PROJECT_DIR")), PolicyFile: o.policy})
}
