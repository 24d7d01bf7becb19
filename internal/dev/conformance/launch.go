package conformance

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
)

func (s Suite) launch(t *testing.T) {
	info := s.Harness.Info()
	turn := adapter.Turn{
		Number: 2, Repeat: 1, Prompt: "--help", Model: "the-model", Session: "the-session",
		Work: t.TempDir(), Home: t.TempDir(), Env: map[string]string{},
	}
	for _, name := range info.Credentials {
		turn.Env[name] = "the-secret"
	}
	launch, err := s.Harness.Launch(turn)
	if err != nil {
		t.Fatal(err)
	}
	args := strings.Join(launch.Args, " ")
	isOnStdin := strings.Contains(launch.Stdin, turn.Prompt)
	if !isOnStdin || strings.Contains(args, turn.Prompt) || strings.Contains(args, "the-secret") {
		t.Errorf("the prompt belongs on stdin, and no credential in the arguments: %+v", launch)
	}
	if !strings.Contains(args, turn.Model) || !strings.Contains(args, turn.Session) {
		t.Errorf("the model or the session is missing from %q", args)
	}
}

// Credential names what a harness signs in with, for a user who has only those variables.
func Credential(t *testing.T, harness adapter.Harness, env map[string]string) string {
	t.Helper()
	route, err := adapter.RouteOf(harness, adapter.NewUser(env), nil)
	if err != nil {
		t.Fatal(err)
	}
	return route.Credential
}
