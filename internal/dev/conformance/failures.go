package conformance

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

func (s Suite) apiErrors(t *testing.T) {
	kinds := map[string]adapter.FaultKind{
		"error-401": adapter.Fatal,
		"error-429": adapter.Transient,
		"error-529": adapter.Transient,
	}
	for name, kind := range kinds {
		for _, exitCode := range []int{0, 1} {
			replay := Recording(t, name)
			replay.ExitCode = exitCode
			steps, reply, err := replay.Read(s.Harness)
			WantFault(t, err, kind, "")
			WantOutline(t, steps)
			if reply.Message != "" {
				t.Errorf("%s: the error became the agent's message: %q", name, reply.Message)
			}
		}
	}
}

func (s Suite) damage(t *testing.T) {
	whole := Recording(t, "main")
	wholeSteps, _ := s.mustRead(t, whole)
	with := func(stdout string) Replay { return Replay{Turn: whole.Turn, Stdout: stdout} }

	padding := strings.Repeat("x", 1<<20)
	unknownLines := `{"type":"novelty","text":"` + padding + "\"}\na stray warning\n\n"
	steps, reply, err := with(unknownLines + whole.Stdout).Read(s.Harness)
	if err != nil || reply.UnknownEvents != 2 {
		t.Errorf("two unknown lines gave %v and a count of %d", err, reply.UnknownEvents)
	}
	WantOutline(t, steps, Outline(wholeSteps)...)

	cut := whole.Until(t, "echo ok")
	crashed := whole
	crashed.ExitCode = 139
	unusable := map[string]Replay{
		"empty":       with(""),
		"prose":       with("hello\n"),
		"foreign":     with(`{"type":"novelty"}`),
		"cut":         cut,
		"crashed":     crashed,
		"broken line": with(strings.Replace(whole.Stdout, "echo ok", "echo\n", 1)),
	}
	for name, replay := range unusable {
		t.Run(name, func(t *testing.T) {
			_, _, err := replay.Read(s.Harness)
			WantFault(t, err, adapter.Transient, "")
		})
	}

	// The time limit may stop the CLI in the middle of a line.
	cut.Stdout += `{"type":"half a li`
	cut.TimedOut = true
	cut.ExitCode = -1
	steps, _ = s.mustRead(t, cut)
	Find(t, steps, schemas.WriteStep, "notes/new.md")
	Find(t, steps, schemas.CommandStep, "echo ok")
}

// silence is a server that takes the request and never answers, which says nothing of the model.
func (s Suite) silence(t *testing.T) {
	replay := Recording(t, "main")
	replay.Stdout, _, _ = strings.Cut(replay.Stdout, "\n")
	replay.Turn.Home = t.TempDir()
	replay.TimedOut = true
	replay.ExitCode = -1
	_, _, err := replay.Read(s.Harness)
	WantFault(t, err, adapter.Transient, "no model answered")
}
