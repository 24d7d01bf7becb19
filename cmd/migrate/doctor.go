package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/doctor"
)

func newDoctorCommand() *cobra.Command {
	var spec run.Spec
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that this machine is ready, at no cost",
		Long: `Show which harnesses, credentials and sandbox this machine has, and prove that
their trials work. Each installed CLI runs one trial against a scripted model
that is built in. That costs nothing and uses no credential, so one that is
present may still be refused.

Exit status: 0 whatever it finds. A gate stops if its own CLI fails this check.`,
		Example: "  migrate doctor",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			return doctor.Report(ctx, spec, doc.NewTerminal(cmd.OutOrStdout()), doc.NewTerminal(cmd.ErrOrStderr()))
		},
	}
	// Of a gate's flags, only these can change the proof.
	reach := pflag.NewFlagSet("", pflag.ContinueOnError)
	registerReach(reach, &spec)
	cmd.Flags().AddFlag(reach.Lookup("sandbox"))
	cmd.Flags().AddFlag(reach.Lookup("allow-read"))
	return cmd
}
