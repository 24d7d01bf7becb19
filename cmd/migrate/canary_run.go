package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func newCanaryRunCommand() *cobra.Command {
	var o accountOptions
	return o.register(&cobra.Command{
		Use:   "run TEXT -- COMMAND...",
		Short: "Watch one command as a task",
		Long: `Watch one command as a task. The command keeps this terminal and this folder,
and finds the model to use in $MIGRATE_MODEL. Unattended, its exit status gives
the outcome. Once the canary has stopped or ended, it is run without being watched,
unless it names a candidate that is no longer to be used.

Exit status: 1 if the command failed, was refused, or stopped the canary; 2 could not run.`,
		Example: `  migrate canary run "Weekly review" -- codex -m "$(migrate canary model)"`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return nil
		},
		RunE: o.wrap,
	}, "role", "log")
}

func (o *accountOptions) wrap(cmd *cobra.Command, args []string) error {
	child := exec.Command(args[1], args[2:]...)
	if _, err := o.account(cmd); cmp.Or(err, child.Err) != nil {
		return cmp.Or(err, child.Err)
	}
	messages := doc.NewTerminal(cmd.ErrOrStderr())
	// The ledger is let go while the command runs. This lock shows that its task is not an abandoned one.
	running := flock.New(filepath.Join(canaryDir(cmd), "run.lock"))
	defer running.Close()
	var number int
	err := holdCanary(cmd, func(c *canary.Canary) error {
		if alone, err := running.TryLock(); err != nil || !alone {
			return cmp.Or(err, errors.New("another `migrate canary run` is under way; two tasks at once cannot be told apart"))
		}
		if left := c.Unfinished(); left != nil && left.Wrapped {
			messages.Line(doc.Unsure, fmt.Sprintf("Task %d was cut short, and is graded as aborted.", left.Task))
			if _, err := c.End(left.Task, schemas.Account{Outcome: "aborted", Inferred: true}, nil); err != nil {
				return err
			}
		}
		status, err := c.Status()
		if err != nil {
			return err
		}
		child.Env = append(os.Environ(), "MIGRATE_MODEL="+status.Model)
		if status.State != schemas.Running && status.State != schemas.Ready {
			if status.Model != status.Candidate && namesModel(args[1:], status.Candidate) {
				return &canary.StateError{Status: status}
			}
			messages.Wrap(doc.Unsure, "", fmt.Sprintf("The canary is %s, so this is not watched. The model to use is %s.", status.State, status.Model))
			return nil
		}
		if vault := c.Terms().Vault; !tree.Holds(vault, ".") {
			messages.Wrap(doc.Unsure, "", "This folder is outside the vault, and only what happens in "+vault+" is watched.")
		}
		number, err = c.Begin(args[0], o.role, true)
		return err
	})
	if err != nil {
		return err
	}
	outcome := runAttached(cmd, child)
	if number > 0 {
		err = o.end(cmd, messages, number, outcome)
	}
	if err == nil && outcome != "complete" {
		return failed
	}
	return err
}

// namesModel notices a command that would go on with a candidate after it has been stopped.
func namesModel(command []string, model string) bool {
	return slices.Contains(strings.FieldsFunc(strings.Join(command, " "), func(r rune) bool { return strings.ContainsRune(" \t\n=\"';", r) }), model)
}

// runAttached outlives the command, whatever ends it, so that its task is still graded. It returns an outcome.
func runAttached(cmd *cobra.Command, child *exec.Cmd) string {
	child.Stdin, child.Stdout, child.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "migrate:", doc.Safe(err.Error()))
		return "aborted"
	}
	done := make(chan error)
	go func() { done <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			if received != os.Interrupt { // The terminal sends Ctrl-C to the command itself.
				_ = child.Process.Signal(received)
			}
		case err := <-done:
			if err == nil {
				return "complete"
			} else if child.ProcessState.Exited() {
				return "failed"
			}
			return "aborted"
		}
	}
}
