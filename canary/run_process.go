package canary

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/process"
)

// This file runs a task's command at the owner's terminal, and waits for all that it starts.

// longestWait is how long a command's leftovers are waited for. One may be a server that never ends.
const longestWait = 10 * time.Minute

// runWithFamily also waits for whatever the command leaves running, since that can still change the vault.
func runWithFamily(child *exec.Cmd) (outcome string, allEnded bool) {
	var familyEnded func() <-chan struct{}
	outcome = runAttached(child, func() (err error) {
		familyEnded, err = process.StartFamily(child)
		return err
	})
	if familyEnded == nil {
		return outcome, true
	}
	ctx, stopListening := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stopListening()
	ended, worthSaying, givenUp := familyEnded(), time.After(time.Second), time.After(longestWait)
	for {
		select {
		case <-ended:
			return outcome, true
		case <-worthSaying:
			fmt.Fprintln(child.Stderr, "Waiting for what the command left running. Ctrl-C leaves the task open.")
		case <-givenUp:
			return outcome, false
		case <-ctx.Done():
			return outcome, false
		}
	}
}

// runAttached outlives the command, whatever ends it, so that its task is still graded.
func runAttached(child *exec.Cmd, start func() error) (outcome string) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := start(); err != nil {
		fmt.Fprintln(child.Stderr, "migrate:", doc.Safe(err.Error()))
		return Aborted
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
			switch {
			case err == nil:
				return Complete
			case child.ProcessState.Exited():
				return Failed
			}
			return Aborted
		}
	}
}
