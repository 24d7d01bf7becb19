package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting/modelwriter"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/schemas"
)

// authorFlags name a model that writes, and say how its CLI is run.
type authorFlags struct {
	// model is empty if there is no author.
	model string
	spec  run.Spec
}

// register leaves --timeout and --env to the command, which may need them without an author.
func (a *authorFlags) register(flags *pflag.FlagSet, usage string) {
	flags.StringVar(&a.model, "author", "", usage)
	flags.StringVar(&a.spec.Harness, "harness", "", "the author's CLI, by `name`: "+strings.Join(harnesses.Names(), ", "))
	suggest(flags, "harness", harnesses.Names()...)
	registerCommand(flags, &a.spec)
	registerReach(flags, &a.spec)
	registerLimits(flags, &a.spec)
}

// complete checks the flags, and makes the author the one model of the spec.
func (a *authorFlags) complete(cmd *cobra.Command) error {
	if strings.TrimSpace(a.spec.Harness) == "" {
		return errors.New("--author needs --harness, the CLI that runs it, as in --harness claude")
	}
	if a.spec.Incumbent == "" {
		a.spec.Incumbent = a.model
	}
	a.spec.SetCandidate(run.ArmSpec{Model: a.spec.Incumbent, OwnSettings: a.spec.IncumbentOwn})
	a.spec.Version = version()
	return checkLimits(cmd, &a.spec)
}

// open prepares the author. The caller closes its workspace.
func (a *authorFlags) open(cmd *cobra.Command, timeout time.Duration, variables []string) (modelwriter.Writer, error) {
	if err := a.complete(cmd); err != nil {
		return modelwriter.Writer{}, err
	}
	a.spec.Timeout = max(timeout, defaultTurnTimeout) // The command's own limit may be meant for a validation.
	a.spec.Variables = variables
	workspace, err := a.spec.IncumbentWorkspace()
	return modelwriter.Writer{
		Workspace: workspace,
		Model:     a.model,
		Budget:    run.NewBudget(a.spec.Limits(), schemas.Drafting{}),
		Progress:  doc.NewTerminal(cmd.ErrOrStderr()),
	}, err
}
