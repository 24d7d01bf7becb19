package gemini

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// commandServer is the CLI's name for the server that mcp.serverCommand starts.
const commandServer = "mcp"

// serverSettings is what a settings file says of MCP servers.
type serverSettings struct {
	Servers map[string]jsontext.Value `json:"mcpServers"`
	MCP     struct {
		Command  string   `json:"serverCommand"`
		Allowed  []string `json:"allowed"`
		Excluded []string `json:"excluded"`
	} `json:"mcp"`
}

func (*harness) Servers(vault tree.Tree) ([]adapter.Server, error) {
	servers, err := listServers(vaultconfig.InTree(vault))
	return vaultconfig.Servers(servers), err
}

// listServers leaves out those that the vault itself turns off.
func listServers(files vaultconfig.Files) ([]vaultconfig.MCPServer, error) {
	var own serverSettings
	err := vaultconfig.Load(files, settingsFile, &own)
	if err != nil {
		return nil, err
	}
	byName := map[string]vaultconfig.MCPServer{}
	for name, entry := range own.Servers {
		var address struct {
			HTTPURL string `json:"httpUrl"`
			URL     string `json:"url"`
		}
		err := stream.Decode(entry, &address)
		if err != nil {
			return nil, fmt.Errorf("cannot read the MCP server %q in the vault's %s: %w; repair it", name, settingsFile, err)
		}
		server := adapter.Server{Name: name, URL: os.Expand(cmp.Or(address.HTTPURL, address.URL), variableOrDefault)}
		byName[name] = vaultconfig.MCPServer{Server: server, Definition: vaultconfig.Definition(entry)}
	}
	if own.MCP.Command != "" {
		server := adapter.Server{Name: commandServer}
		byName[commandServer] = vaultconfig.MCPServer{Server: server, Definition: own.MCP.Command}
	}
	var servers []vaultconfig.MCPServer
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		listed := len(own.MCP.Allowed) == 0 || slices.Contains(own.MCP.Allowed, name)
		if listed && !slices.Contains(own.MCP.Excluded, name) {
			servers = append(servers, byName[name])
		}
	}
	return servers, nil
}

// variableOrDefault fills in NAME or NAME:-default, as the CLI does in its settings.
func variableOrDefault(reference string) string {
	name, fallback, _ := strings.Cut(reference, ":-")
	return cmp.Or(os.Getenv(name), fallback)
}

func allowedServers(turn adapter.Turn) ([]adapter.Server, error) {
	servers, err := vaultconfig.Allowed(turn, listServers)
	if err != nil || len(servers) == 0 {
		return nil, err
	}
	return servers, checkServerGuards(turn.Before)
}

// serverFlag holds the CLI to these servers, wherever another is defined.
// Unlike a setting, the vault cannot outrank it.
func serverFlag(allowed []adapter.Server) (string, error) {
	names := vaultconfig.Names(allowed)
	for _, name := range names {
		if strings.Contains(name, ",") || name != strings.TrimSpace(name) {
			return "", stream.Faultf(adapter.Fatal,
				"gemini cannot allow the MCP server %q alone; take the commas and outer spaces out of its name", name)
		}
	}
	if len(names) == 0 {
		// The CLI takes an empty list to allow all, so it gets a name that nobody can have used.
		names = []string{rand.Text()}
	}
	return "--allowed-mcp-server-names=" + strings.Join(names, ","), nil
}
