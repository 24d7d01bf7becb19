package opencode

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// serverSettings is what one settings file says of MCP servers and providers.
type serverSettings struct {
	MCP       map[string]jsontext.Value   `json:"mcp"`
	Providers map[string]providerSettings `json:"provider"`
	file      string
}

func (harness) Servers(vault tree.Tree) ([]adapter.Server, error) {
	layers, err := loadLayers(vaultconfig.InTree(vault))
	if err != nil {
		return nil, err
	}
	servers, err := mcpServers(layers)
	if err != nil {
		return nil, err
	}
	return append(vaultconfig.Servers(servers), endpoints(layers)...), nil
}

func listMCPServers(files vaultconfig.Files) ([]vaultconfig.MCPServer, error) {
	layers, err := loadLayers(files)
	if err != nil {
		return nil, err
	}
	return mcpServers(layers)
}

// loadLayers reads the vault's settings files. Each outranks those before it.
func loadLayers(files vaultconfig.Files) ([]serverSettings, error) {
	var layers []serverSettings
	for _, folder := range []string{".", settingsFolder} {
		for _, name := range settingsFiles {
			layer := serverSettings{file: path.Join(folder, name)}
			err := vaultconfig.Load(filledIn(files, adapter.CurrentUser()), layer.file, &layer)
			if err != nil {
				return nil, err
			}
			layers = append(layers, layer)
		}
	}
	return layers, nil
}

// mcpServers leaves out those that the vault itself turns off.
func mcpServers(layers []serverSettings) ([]vaultconfig.MCPServer, error) {
	type merged struct {
		URL        string `json:"url"`
		Enabled    *bool  `json:"enabled"`
		definition string
	}
	byName := map[string]merged{}
	for _, layer := range layers {
		for name, entry := range layer.MCP {
			server := byName[name]
			err := stream.Decode(entry, &server)
			if err != nil {
				return nil, fmt.Errorf("cannot read the MCP server %q in the vault's %s: %w; repair it", name, layer.file, err)
			}
			server.definition += vaultconfig.Definition(entry)
			byName[name] = server
		}
	}
	var servers []vaultconfig.MCPServer
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		found := byName[name]
		if found.Enabled == nil || *found.Enabled {
			server := adapter.Server{Name: name, URL: found.URL}
			servers = append(servers, vaultconfig.MCPServer{Server: server, Definition: found.definition})
		}
	}
	return servers, nil
}

// endpoints lists where the vault's own providers serve their models.
func endpoints(layers []serverSettings) []adapter.Server {
	var servers []adapter.Server
	for _, layer := range layers {
		for name, provider := range layer.Providers {
			for _, address := range provider.addresses() {
				servers = append(servers, adapter.Server{Name: name, URL: address, ServesModel: true})
			}
		}
	}
	slices.SortFunc(servers, func(a, b adapter.Server) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.URL, b.URL))
	})
	return slices.Compact(servers)
}
