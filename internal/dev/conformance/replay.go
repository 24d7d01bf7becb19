package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/schemas"
)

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
	turn := adapter.Turn{
		Number: 1,
		Repeat: 1,
		Prompt: "Update the notes.",
		Work:   Vault,
		Home:   filepath.Join("testdata", name+".home"),
	}
	return Replay{Turn: turn, Stdout: string(data)}
}

// Read gives the recording to a harness.
func (r Replay) Read(harness adapter.Harness) (steps []schemas.Step, reply adapter.Reply, err error) {
	output := adapter.Output{
		Stdout:   strings.NewReader(r.Stdout),
		Stderr:   strings.NewReader(r.Stderr),
		ExitCode: r.ExitCode,
		TimedOut: r.TimedOut,
	}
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
