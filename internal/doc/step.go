package doc

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// Step is what the reader should do now.
type Step struct {
	Advice string
	// Command is never wrapped, so that it can be copied. Caption is small print about it.
	Command, Caption string
}

// StepAnywhere leaves the run's folder out of the next command, so that a report is the same wherever the run lies.
func StepAnywhere(next schemas.Next) Step {
	step := Step{Advice: next.Advice, Command: next.Command, Caption: aboutBlanks(next.Command)}
	if strings.Contains(next.Command, " "+schemas.RunPlaceholder) {
		step.Caption = strings.TrimSpace(schemas.RunPlaceholder + " stands for the run's folder. " + step.Caption)
	}
	return step
}

// StepIn puts the run's folder in the next command, so that it can be copied from a terminal.
func StepIn(runDir string, next schemas.Next) Step {
	return Step{
		Advice:  next.Advice,
		Command: strings.Replace(next.Command, " "+schemas.RunPlaceholder, " "+shell.Quote(runDir), 1),
		Caption: aboutBlanks(next.Command),
	}
}

// aboutBlanks names a command's words in capitals, which stand for something that only the reader knows.
func aboutBlanks(command string) string {
	var blanks []string
	for word := range strings.FieldsSeq(command) {
		word = strings.TrimSuffix(word, "...")
		isInCapitals := word != "" && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
		if isInCapitals && word != schemas.RunPlaceholder {
			blanks = append(blanks, word)
		}
	}
	if len(blanks) == 0 {
		return ""
	}
	return "Fill in " + phrase.List(blanks, "and") + " yourself."
}
