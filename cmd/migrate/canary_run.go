package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
)

func newCanaryRunCommand() *cobra.Command {
	var o accountOptions
	cmd := &cobra.Command{
		Use:   "run TEXT -- COMMAND...",
		Short: "Watch one command as a task",
		Long: `Watch one command as a task. The command keeps this terminal and this folder,
and finds the model to use in $MIGRATE_MODEL, and any role in $MIGRATE_ROLE.
Unattended, its exit status gives the outcome. Once the canary has stopped or
ended, it is run without being watched, unless it names a candidate that is no
longer to be used.

Exit status: 1 if the command failed, was refused, or stopped the canary; 2 could not run.`,
		Example: `  migrate canary run "Weekly review" -- codex -m "$(migrate canary model)"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return nil
		},
		RunE: o.runCommand,
	}
	o.addAccountFlags(cmd)
	addTaskRoleFlag(cmd, &o.role)
	o.addLogFlag(cmd)
	return cmd
}

func (o *accountOptions) runCommand(cmd *cobra.Command, args []string) error {
	if _, err := o.account(cmd); err != nil {
		return err
	}
	outcome, err := canary.Run(canaryDir(cmd), canary.Command{
		Text:   args[0],
		Role:   o.role,
		Args:   args[1:],
		Stdin:  cmd.InOrStdin(),
		Stdout: cmd.OutOrStdout(),
		Stderr: cmd.ErrOrStderr(),
		End:    func(task int, outcome string) error { return o.endCommand(cmd, task, outcome) },
	})
	if err != nil {
		return answerCanaryRefusal(cmd, err)
	}
	if outcome != canary.Complete {
		return failed
	}
	return nil
}

// endCommand takes the outcome that the command's exit status implies, unless a person gives one.
func (o *accountOptions) endCommand(cmd *cobra.Command, task int, implied string) error {
	o.askMissing(cmd)
	account, err := o.account(cmd)
	if err != nil {
		return err
	}
	if account.Outcome == "" {
		account = canary.Unattended(account, implied)
	}
	return endTask(cmd, cmd.ErrOrStderr(), task, account, o.logs) // Standard output is the command's.
}
