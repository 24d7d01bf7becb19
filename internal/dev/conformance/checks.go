package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

// Find returns the first step of that kind whose call holds text.
func Find(t testing.TB, steps []schemas.Step, kind schemas.StepKind, text string) schemas.Step {
	t.Helper()
	for _, step := range steps {
		if step.Kind == kind && strings.Contains(step.Call(), text) {
			return step
		}
	}
	t.Fatalf("no %s step holds %q", kind, text)
	return schemas.Step{}
}

// WantFault checks that err is a fault of that kind whose message holds text.
func WantFault(t testing.TB, err error, kind adapter.FaultKind, text string) {
	t.Helper()
	fault, ok := errors.AsType[*adapter.Fault](err)
	if !ok || fault.Kind != kind || !strings.Contains(fault.Message, text) {
		t.Errorf("got %#v, want a fault of kind %d that says %q", err, kind, text)
	}
}

// Outline gives a line for each step, with its outcome and with paths relative to the vault.
func Outline(steps []schemas.Step) []string {
	var lines []string
	for _, step := range steps {
		if step.Kind == schemas.LogStep {
			continue
		}
		about := strings.ReplaceAll(subject(step), Vault+"/", "")
		lines = append(lines, fmt.Sprintf("%s %s%s", step.Kind, about, outcome(step)))
	}
	return lines
}

func subject(step schemas.Step) string {
	switch step.Kind {
	case schemas.MessageStep, schemas.PromptStep:
		return step.Output
	case schemas.CommandStep:
		return step.Command
	case schemas.SearchStep, schemas.ListStep:
		return step.Input
	case schemas.ToolStep:
		return step.Tool
	}
	return strings.Join(step.Paths, " ")
}

func outcome(step schemas.Step) string {
	switch {
	case step.Blocked:
		return " (blocked)"
	case step.Failed:
		return " (failed)"
	case step.ExitCode != nil:
		return fmt.Sprintf(" (%d)", *step.ExitCode)
	}
	return ""
}

// WantOutline checks the steps against their [Outline].
func WantOutline(t testing.TB, steps []schemas.Step, want ...string) {
	t.Helper()
	if got := Outline(steps); !slices.Equal(got, want) {
		t.Errorf("got steps\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
