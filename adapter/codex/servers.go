package codex

import (
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// server is an MCP server in the CLI's settings.
type server struct {
	Enabled *bool             `toml:"enabled"`
	URL     string            `toml:"url"`
	Command string            `toml:"command"`
	Args    []string          `toml:"args"`
	Dir     string            `toml:"cwd"`
	Env     map[string]string `toml:"env"`
}

func (s server) enabled() bool { return s.Enabled == nil || *s.Enabled }

// sameAs reports whether both lead to one program or address.
func (s server) sameAs(other server) bool {
	sameProgram := s.Command == other.Command && slices.Equal(s.Args, other.Args)
	return s.URL == other.URL && sameProgram && s.Dir == other.Dir && maps.Equal(s.Env, other.Env)
}

// switchedOff is the setting that keeps a server from starting.
// It stands alone, since the CLI refuses a server with neither an address nor a program.
func (s server) switchedOff() table {
	if s.URL != "" {
		return table{"enabled": "false", "url": quote("http://off.invalid")}
	}
	return table{"enabled": "false", "command": quote("false")}
}

// switchedOn holds what a turn changes in the settings of a server that it may use.
func (s server) switchedOn(turn adapter.Turn) table {
	changed := table{}
	if turn.Number == 1 { // After that, it could be the agent's doing if it does not start.
		changed["required"] = "true"
	}
	if turn.Confiner != "" && s.Command != "" { // The CLI starts it outside its sandbox.
		var words []string
		for _, word := range append([]string{s.Command}, s.Args...) {
			words = append(words, shell.Quote(word))
		}
		changed["command"] = quote(turn.Confiner)
		changed["args"] = "[" + quote("exec "+strings.Join(words, " ")) + `,"bash"]` // The quoting is that of bash.
	}
	return changed
}

// Servers lists no model's endpoint, since the CLI ignores one in a vault's settings.
func (harness) Servers(vault tree.Tree) ([]adapter.Server, error) {
	own, err := vaultConfig(vault)
	if err != nil {
		return nil, unusableConfig("the vault's "+vaultConfigFile, err)
	}
	var servers []adapter.Server
	for _, name := range slices.Sorted(maps.Keys(own.Servers)) {
		if own.Servers[name].enabled() {
			servers = append(servers, adapter.Server{Name: name, URL: own.Servers[name].URL})
		}
	}
	return servers, nil
}

// serverSettings switches off, by name, every server that the turn may not use.
// The CLI takes no list of those that it may. It would carry on in silence without one that is not required.
func serverSettings(turn adapter.Turn, original, work config) ([]string, error) {
	system, err := systemConfig()
	if err != nil {
		return nil, stream.Faultf(adapter.Fatal, "%v", unusableConfig(systemConfigFile, err))
	}
	settings := table{}
	for name, each := range system.Servers {
		settings[name] = each.switchedOff().String()
	}
	for name, current := range work.Servers {
		// The user allowed the server that the vault came with, and not whatever the agent gave its name to.
		before, cameWithVault := original.Servers[name]
		unchanged := cameWithVault && before.enabled() && before.sameAs(current)
		if unchanged && slices.Contains(turn.Reach.MCP, name) && !turn.NoTools {
			settings[name] = current.switchedOn(turn).String()
		} else {
			settings[name] = current.switchedOff().String()
		}
	}
	return []string{"mcp_servers=" + settings.String()}, nil
}
