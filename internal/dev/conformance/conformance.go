// Package conformance holds every harness to one reading of one story. It
// replays recordings of a real CLI that a script drove, and starts no process.
//
// A harness keeps the recordings in its testdata folder:
//
//	main.jsonl       a remark, read, list, search, write, edit, three commands, a denied write and a final message
//	resume.jsonl     a second turn that only answers
//	edge.jsonl       odd exit codes and failed tools
//	denied.jsonl     the main story with nothing approved, if the CLI reports that
//	error-N.jsonl    every request fails with HTTP 401, 429 or 529
//	NAME.home/       what the CLI left in its home folder, if the harness reads that
//
// Each scripted reply used 400 input, 600 cached and 50 output tokens, reasoning included.
package conformance

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

// Vault is where the recordings were made.
const Vault = "/home/eval/vault"

// Suite is a harness, and the ways in which its CLI differs from the others.
type Suite struct {
	Harness adapter.Harness
	// Model is the served model. It is empty if the CLI does not say.
	Model string
	// ShellOnly says that the CLI reads, lists and searches with commands.
	ShellOnly bool
	// Approvals says that there is a denied.jsonl.
	Approvals bool
	// UnknownExits are the commands of edge.jsonl whose status the CLI does not give.
	UnknownExits []string
}

// Run tests the harness.
func (s Suite) Run(t *testing.T) {
	t.Run("main", s.main)
	t.Run("resume", s.resume)
	t.Run("edge", s.edge)
	if s.Approvals {
		t.Run("denied", s.denied)
	}
	t.Run("API errors", s.apiErrors)
	t.Run("damage", s.damage)
	t.Run("silence", s.silence)
	t.Run("launch", s.launch)
}

// Replay is one reading of a recording. Its fields can be changed before [Replay.Read].
type Replay struct {
	Turn           adapter.Turn
	Stdout, Stderr string
	ExitCode       int
	TimedOut       bool
}

// Recording loads testdata/NAME.jsonl as a first turn.
func Recording(t testing.TB, name string) Replay {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	turn := adapter.Turn{Number: 1, Repeat: 1, Prompt: "Update the notes.", Work: Vault, Home: filepath.Join("testdata", name+".home")}
	return Replay{Turn: turn, Stdout: string(data)}
}

// Read gives the recording to a harness.
func (r Replay) Read(harness adapter.Harness) (steps []schemas.Step, reply adapter.Reply, err error) {
	output := adapter.Output{Stdout: strings.NewReader(r.Stdout), Stderr: strings.NewReader(r.Stderr), ExitCode: r.ExitCode, TimedOut: r.TimedOut}
	reply, err = harness.Read(r.Turn, output, func(step schemas.Step) { steps = append(steps, step) })
	return steps, reply, err
}

// Until cuts the recording after the first line that holds text.
func (r Replay) Until(t testing.TB, text string) Replay {
	t.Helper()
	before, after, found := strings.Cut(r.Stdout, text)
	if !found {
		t.Fatalf("the recording does not hold %q", text)
	}
	rest, _, _ := strings.Cut(after, "\n")
	r.Stdout = before + text + rest + "\n"
	return r
}

// Find returns the first step of that kind whose call holds text.
func Find(t testing.TB, steps []schemas.Step, kind schemas.StepKind, text string) schemas.Step {
	t.Helper()
	i := slices.IndexFunc(steps, func(step schemas.Step) bool { return step.Kind == kind && strings.Contains(step.Call(), text) })
	if i < 0 {
		t.Fatalf("no %s step holds %q", kind, text)
	}
	return steps[i]
}

// WantFault checks that err is a fault of that kind whose message holds text.
func WantFault(t testing.TB, err error, kind adapter.FaultKind, text string) {
	t.Helper()
	if fault, ok := errors.AsType[*adapter.Fault](err); !ok || fault.Kind != kind || !strings.Contains(fault.Message, text) {
		t.Errorf("got %#v, want a fault of kind %d that says %q", err, kind, text)
	}
}

// clean reads a recording that must be wholly understood.
func (s Suite) clean(t *testing.T, replay Replay) ([]schemas.Step, adapter.Reply) {
	t.Helper()
	steps, reply, err := replay.Read(s.Harness)
	if err != nil || reply.UnknownEvents != 0 {
		t.Fatalf("error %v, with %d unknown events", err, reply.UnknownEvents)
	}
	return steps, reply
}
