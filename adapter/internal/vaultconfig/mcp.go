package vaultconfig

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// MCPServer is a server that a vault's settings would have the CLI use.
type MCPServer struct {
	adapter.Server
	// Definition is all that the settings say of it. It is only ever compared.
	Definition string
}

// Definition gives a server's entry in a form that spacing and the order of keys do not change.
func Definition(entry jsontext.Value) string {
	canonical := entry.Clone()
	err := canonical.Canonicalize()
	if err != nil {
		return string(entry)
	}
	return string(canonical)
}

// Servers leaves out the definitions.
func Servers(defined []MCPServer) []adapter.Server {
	var servers []adapter.Server
	for _, server := range defined {
		servers = append(servers, server.Server)
	}
	return servers
}

// Allowed gives the servers that a turn may use, of those that list finds in a vault.
// The user allowed a server as it stood when the trial began, so one that the agent has since changed is left out.
func Allowed(turn adapter.Turn, list func(Files) ([]MCPServer, error)) ([]adapter.Server, error) {
	if turn.NoTools || len(turn.Reach.MCP) == 0 {
		return nil, nil
	}
	atFirst, err := list(InTree(turn.Before))
	if err != nil {
		return nil, stream.Faultf(adapter.Fatal, "%v", err)
	}
	now, _ := list(OnDisk(turn.Work)) // Settings that the agent broke allow nothing.
	var allowed []adapter.Server
	for _, server := range atFirst {
		if slices.Contains(turn.Reach.MCP, server.Name) && slices.Contains(now, server) {
			allowed = append(allowed, server.Server)
		}
	}
	return allowed, nil
}

// Names lists what the servers are called.
func Names(servers []adapter.Server) []string {
	var names []string
	for _, server := range servers {
		names = append(names, server.Name)
	}
	return names
}
