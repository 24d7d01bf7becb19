// Package modelserver ties a scripted model to a test. The model itself is in adapter/scripted.
package modelserver

import (
	"testing"

	"github.com/vaultgate/migrate/adapter/scripted"
)

type (
	// Server is a running scripted model.
	Server = scripted.Server
	// Request is what a CLI sent.
	Request = scripted.Request
	// Script is what a scripted model does in answer to one prompt.
	Script = scripted.Script
	// Step is one reply.
	Step = scripted.Step
)

// Every reply reports these token counts, which do not overlap.
const (
	InputTokens     = scripted.InputTokens
	CachedTokens    = scripted.CachedTokens
	OutputTokens    = scripted.OutputTokens
	ReasoningTokens = scripted.ReasoningTokens
)

// The steps of a script.
var (
	Say      = scripted.Say
	Read     = scripted.Read
	Search   = scripted.Search
	Write    = scripted.Write
	Edit     = scripted.Edit
	Shell    = scripted.Shell
	Delegate = scripted.Delegate
	Call     = scripted.Call
	Refuse   = scripted.Refuse
	Fail     = scripted.Fail
)

// Start serves the scripts until the test ends. A request that no script answers fails the test.
func Start(t testing.TB, scripts ...Script) *Server {
	t.Helper()
	server, err := scripted.Serve(scripts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}
