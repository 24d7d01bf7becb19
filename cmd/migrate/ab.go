package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab/answer"
	"github.com/vaultgate/migrate/internal/doc"
)

func newABCommand() *cobra.Command {
	return group("ab", "Test whether a written rule changes behaviour",
		newABRunCommand(), newABListCommand(), newABScoreCommand(), newABCalibrateCommand())
}

// documentFormats are those of a command whose result is one short document.
var documentFormats = []doc.Format{doc.Text, doc.JSON, doc.Markdown}

// abStatus gives the verdict of an A/B command as an exit status.
func abStatus(verdict answer.Verdict) error {
	switch verdict {
	case answer.Pass:
		return nil
	case answer.Fail:
		return failed
	}
	return held
}

// fraction checks a flag that takes a number from 0 to 1.
func fraction(flag string, value float64) error {
	if value >= 0 && value <= 1 {
		return nil
	}
	return fmt.Errorf("--%s cannot be %g; use a number from 0 to 1", flag, value)
}
