package main

import (
	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter/harnesses/doctor"
	"github.com/vaultgate/migrate/internal/doc"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show which harnesses, credentials and sandbox this machine has",
		Long: `Show which harnesses, credentials and sandbox this machine has. No model is
called, so a credential that is present may still be refused.`,
		Example: "  migrate doctor",
		Args:    arguments(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			doctor.Report(doc.NewTerminal(cmd.OutOrStdout()))
		},
	}
}
