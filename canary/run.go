package canary

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Command is a task that one command does.
type Command struct {
	Text string
	Role string
	// Args is the program and its arguments.
	Args []string

	Stdin  io.Reader
	Stdout io.Writer
	// Stderr also takes what Run has to say.
	Stderr io.Writer

	// End closes the task, given the outcome that the command's exit status implies. It may wait for a person.
	// It is not called if the command ran without being watched.
	End func(task int, outcome string) error
}

// Run watches a command as a task of the canary in dir, and returns the outcome that its exit status implies.
// Once the canary has stopped or ended, the command runs without being watched.
func Run(dir string, command Command) (outcome string, err error) {
	child := exec.Command(command.Args[0], command.Args[1:]...)
	if child.Err != nil {
		return "", child.Err
	}
	// The ledger is let go while the command runs. This lock shows that its task is not an abandoned one.
	running := flock.New(filepath.Join(dir, runLockFile))
	defer running.Close()

	var prepared preparation
	err = With(dir, func(c *Canary) error {
		alone, err := running.TryLock()
		if err != nil {
			return err
		}
		if !alone {
			return errors.New("another `migrate canary run` is under way; two tasks at once cannot be told apart")
		}
		prepared, err = c.prepare(command)
		return err
	})
	if err != nil {
		return "", err
	}

	child.Env = append(os.Environ(), "MIGRATE_MODEL="+prepared.model)
	// It is set even for no role, or the guard would go by one that the owner's shell has and the task has not.
	child.Env = append(child.Env, schemas.RoleVariable+"="+command.Role)
	child.Stdin = command.Stdin
	child.Stdout = command.Stdout
	child.Stderr = command.Stderr
	if prepared.task == 0 {
		return runAttached(child, child.Start), nil
	}
	outcome, allEnded := runWithFamily(child)
	if !allEnded {
		return outcome, fmt.Errorf("what the command started is still running, so task %d stays open; "+
			"once that has ended, close it with `migrate canary end`", prepared.task)
	}
	return outcome, command.End(prepared.task, outcome)
}

// Unattended completes the account of a command whose outcome nobody gave.
func Unattended(account schemas.Account, outcome string) schemas.Account {
	account.Outcome = outcome
	account.Inferred = true
	if account.Corrections == nil { // Nobody was there to correct anything.
		account.Corrections = new(0)
	}
	return account
}

// preparation is the model that a command is to use, and its task's number. That is 0 if it is not watched.
type preparation struct {
	model string
	task  int
}

// prepare closes any task that an earlier command left open, and begins this one's. The caller holds the run lock.
func (c *Canary) prepare(command Command) (preparation, error) {
	messages := doc.NewTerminal(command.Stderr)
	if c.begun != nil && c.begun.Wrapped {
		messages.Line(doc.Unsure, fmt.Sprintf("Task %d was cut short, and is graded as aborted.", c.begun.Task))
		if _, err := c.endAbandonedRun(); err != nil {
			return preparation{}, err
		}
	}
	if err := c.CatchUp(); err != nil {
		return preparation{}, err
	}
	status, err := c.Status()
	if err != nil {
		return preparation{}, err
	}
	if !takesTasks(status.State) {
		if status.Model != status.Candidate && namesModel(command.Args, status.Candidate) {
			return preparation{}, &StateError{Status: status}
		}
		messages.Wrap(doc.Unsure, "",
			fmt.Sprintf("The canary is %s, so this is not watched. The model to use is %s.", status.State, status.Model))
		return preparation{model: status.Model}, nil
	}
	if !tree.Holds(c.terms.Vault, ".") {
		messages.Wrap(doc.Unsure, "",
			"This folder is outside the vault, and only what happens in "+c.terms.Vault+" is watched.")
	}
	program := filepath.Base(command.Args[0])
	task, err := c.begin(schemas.Entry{Text: command.Text, Role: command.Role, Wrapped: true, Program: program})
	return preparation{model: status.Model, task: task}, err
}

// endAbandonedRun closes the task of a `canary run` that was killed.
func (c *Canary) endAbandonedRun() (*schemas.CanaryTask, error) {
	return c.End(c.begun.Task, schemas.Account{Outcome: Aborted, Inferred: true}, nil)
}

// isRunAbandoned reports whether the open task is that of a `canary run` which is no longer there.
func (c *Canary) isRunAbandoned() bool {
	if c.begun == nil || !c.begun.Wrapped {
		return false
	}
	running := flock.New(filepath.Join(c.dir, runLockFile))
	defer running.Close()
	isFree, _ := running.TryLock() // A lock that cannot be tried may be held.
	return isFree
}

// namesModel notices a command that would go on with a candidate after it has been stopped.
func namesModel(args []string, model string) bool {
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n=\"';", r) }
	return slices.Contains(strings.FieldsFunc(strings.Join(args, " "), isSeparator), model)
}
