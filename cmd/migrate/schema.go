package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/schemas"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema NAME",
		Short: "Print the JSON Schema of a stored format",
		Long: "Print the JSON Schema of a stored format, for editors. NAME is one of:\n" +
			strings.Join(schemas.Names(), ", ") + ".",
		Example:   "  migrate schema fixture > fixture.schema.json",
		Args:      arguments(1, 1),
		ValidArgs: schemas.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := schemas.Source(args[0])
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(source)
			return err
		},
	}
}
