// Package conformance tests that every harness reads the same scripted session in the same way.
// It replays recordings of the real CLIs, and starts no process.
//
// A harness keeps the recordings in its testdata folder:
//
//	main.jsonl       a remark, read, list, search, write, edit, three commands, a denied write and a last message
//	resume.jsonl     a second turn that only answers
//	edge.jsonl       odd exit codes and failed tools
//	denied.jsonl     the main story with nothing approved, if the CLI reports that
//	error-N.jsonl    every request fails with HTTP 401, 429 or 529
//	NAME.home/       what the CLI left in its home folder, if the harness reads that
//
// Each scripted reply used 400 input, 600 cached and 50 output tokens, reasoning included.
package conformance

import (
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

// mustRead reads a recording that must be wholly understood.
func (s Suite) mustRead(t *testing.T, replay Replay) ([]schemas.Step, adapter.Reply) {
	t.Helper()
	steps, reply, err := replay.Read(s.Harness)
	if err != nil || reply.UnknownEvents != 0 {
		t.Fatalf("error %v, with %d unknown events", err, reply.UnknownEvents)
	}
	return steps, reply
}
