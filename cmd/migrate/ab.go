package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/doc"
)

func newABCommand() *cobra.Command {
	return group("ab", "Test whether a written rule changes behaviour", newABRunCommand(), newABListCommand(), newABScoreCommand(), newABCalibrateCommand())
}

// documentFormat is the --format flag of a command whose result is one document.
type documentFormat struct{ name string }

func (f *documentFormat) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "format", "text", "text, json or markdown")
	cmd.PreRunE = func(*cobra.Command, []string) error { return oneOf("format", f.name, "text", "json", "markdown") }
}

// show writes data as JSON, or else the document, whose tone gives the exit status.
func (f *documentFormat) show(w io.Writer, layout doc.Document, data any) error {
	answer := map[doc.Tone]error{doc.Bad: failed, doc.Unsure: held}[layout.Tone]
	if f.name == "json" {
		return cmp.Or(writeJSON(w, data), answer)
	}
	return cmp.Or(renderLayout(w, f.name, layout), answer)
}
