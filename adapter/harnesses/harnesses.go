// Package harnesses finds a harness by its name.
package harnesses

import (
	"errors"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/adapter/codex"
	"github.com/vaultgate/migrate/adapter/command"
	"github.com/vaultgate/migrate/adapter/gemini"
	"github.com/vaultgate/migrate/adapter/opencode"
)

// CLIs lists the harnesses of real agent CLIs.
func CLIs() []adapter.Harness {
	return []adapter.Harness{claude.New(), codex.New(), gemini.New(), opencode.New()}
}

// Names lists what --harness accepts.
func Names() []string {
	var names []string
	for _, harness := range CLIs() {
		names = append(names, harness.Info().Name)
	}
	return append(names, command.Name)
}

// Find returns the named harness. Only the command harness takes shell text.
func Find(name, shellText string) (adapter.Harness, error) {
	switch {
	case name == command.Name && strings.TrimSpace(shellText) == "":
		return nil, errors.New("--harness command needs --command 'SHELL TEXT'")
	case name == command.Name:
		return command.New(shellText), nil
	}
	for _, harness := range CLIs() {
		if harness.Info().Name == name && shellText != "" {
			return nil, fmt.Errorf("--command goes only with --harness command, not with %s", name)
		} else if harness.Info().Name == name {
			return harness, nil
		}
	}
	return nil, fmt.Errorf("no harness is called %q; try one of: %s", name, strings.Join(Names(), ", "))
}
