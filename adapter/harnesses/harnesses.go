// Package harnesses is the one list of harnesses. It finds one by its name or by
// its log, and gathers what they say of themselves. It starts no process.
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
	"github.com/vaultgate/migrate/fixtures"
)

// CLIs lists the harnesses of real agent CLIs. A new one needs a line here, and nothing else outside its package.
func CLIs() []adapter.Harness {
	return []adapter.Harness{
		claude.New(),
		codex.New(),
		gemini.New(),
		opencode.New(),
	}
}

// Infos gives what each CLI says of itself.
func Infos() []adapter.Info {
	var infos []adapter.Info
	for _, harness := range CLIs() {
		infos = append(infos, harness.Info())
	}
	return infos
}

// Info describes the named CLI. It is empty for any other name, that of the command harness included.
func Info(name string) adapter.Info {
	for _, info := range Infos() {
		if info.Name == name {
			return info
		}
	}
	return adapter.Info{}
}

// Files gives what all the CLIs keep in a vault.
func Files() fixtures.CLIFiles { return adapter.FilesOf(Infos()) }

// Names lists what --harness accepts.
func Names() []string {
	var names []string
	for _, info := range Infos() {
		names = append(names, info.Name)
	}
	return append(names, command.Name)
}

// Find returns the named harness. Only the command harness takes shell text.
func Find(name, shellText string) (adapter.Harness, error) {
	if name == command.Name {
		if strings.TrimSpace(shellText) == "" {
			return nil, errors.New("--harness command needs --command 'SHELL TEXT'")
		}
		return command.New(shellText), nil
	}
	for _, harness := range CLIs() {
		if harness.Info().Name != name {
			continue
		}
		if shellText != "" {
			return nil, fmt.Errorf("--command goes only with --harness command, not with %s", name)
		}
		return harness, nil
	}
	return nil, fmt.Errorf("no harness is called %q; try one of: %s", name, strings.Join(Names(), ", "))
}
