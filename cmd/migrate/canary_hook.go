package main

import (
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
)

func newCanaryHookCommand() *cobra.Command {
	hook := &cobra.Command{
		Use:     "hook",
		Short:   "Take an event of Claude Code's or Codex's on stdin",
		Example: "  migrate canary hook < event.json",
		Hidden:  true,
		Args:    arguments(0, 0),
		// This replaces the reading of migrate.yaml, since the agent could write one, and a fault in it would block.
		PersistentPreRun: func(*cobra.Command, []string) {},
		Run:              passEventOn,
	}
	hook.AddCommand(&cobra.Command{
		Use:     "work",
		Short:   "Handle the events that hooks have passed on",
		Example: "  migrate canary hook work",
		Hidden:  true,
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return canary.Work(canaryDir(cmd)) },
	})
	return hook
}

// hookAnswer is shown to the person alone, at each of the events that are hooked. That is not so at PreCompact.
type hookAnswer struct {
	Message string `json:"systemMessage"`
}

// passEventOn never fails, since exit status 2 would block the session. Plain output would reach the model.
func passEventOn(cmd *cobra.Command, _ []string) {
	dir, _ := filepath.Abs(canaryDir(cmd))
	message := canary.Hook(dir, cmd.InOrStdin(), []string{"canary", "hook", "work", "--dir", dir})
	if message == "" {
		return
	}
	out := jsontext.NewEncoder(cmd.OutOrStdout(), jsontext.AllowInvalidUTF8(true))
	_ = json.MarshalEncode(out, hookAnswer{Message: "migrate: " + message})
}
