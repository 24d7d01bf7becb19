package claude

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// allowedServersFile lies in the trial's home folder. A definition can hold a token, so it is no argument.
const allowedServersFile = ".claude/servers.json"

// routeVariables can hold the address of the model's server, or of a proxy on the way there.
var routeVariables = []string{
	"ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_FOUNDRY_BASE_URL",
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy",
}

var (
	// variableReference matches ${NAME} and ${NAME:-default}.
	variableReference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\{(\w+)(?::-([^}]*))?\}`)
	})
	// notInToolName matches what the CLI replaces when it names a server's tools.
	notInToolName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[^a-zA-Z0-9_-]`)
	})
)

func (harness) Servers(vault tree.Tree) ([]adapter.Server, error) {
	config, err := vaultServers(vault)
	if err != nil {
		return nil, err
	}
	variables, err := vaultVariables(vault)
	if err != nil {
		return nil, err
	}
	var servers []adapter.Server
	for _, name := range slices.Sorted(maps.Keys(config.Servers)) {
		var definition struct {
			URL string `json:"url"`
		}
		err := stream.Decode(config.Servers[name], &definition)
		if err != nil {
			return nil, unreadable(vaultServersFile, fmt.Errorf("server %q: %w", name, err))
		}
		servers = append(servers, adapter.Server{Name: name, URL: expand(definition.URL, variables)})
	}
	for _, name := range routeVariables {
		if variables[name] != "" {
			servers = append(servers, adapter.Server{Name: name, URL: variables[name], ServesModel: true})
		}
	}
	return servers, nil
}

// expand fills in variables as the user's own CLI would: from the vault's settings, the environment or the default.
func expand(text string, fromVault map[string]string) string {
	return variableReference().ReplaceAllStringFunc(text, func(reference string) string {
		parts := variableReference().FindStringSubmatch(reference)
		name, fallback := parts[1], parts[2]
		if value, ok := fromVault[name]; ok {
			return value
		}
		if value, ok := os.LookupEnv(name); ok {
			return value
		}
		return fallback
	})
}

// offerServers writes out the servers that the user allowed, as the vault defined them before the agent could edit it.
// It returns the arguments that start them, and the permission rules that cover their tools.
func offerServers(turn adapter.Turn) (args, rules []string, err error) {
	inVault, err := vaultServers(turn.Before)
	if err != nil {
		return nil, nil, err
	}
	allowed := serverConfig{Servers: map[string]jsontext.Value{}}
	for _, name := range turn.Reach.MCP {
		definition, found := inVault.Servers[name]
		if !found {
			continue
		}
		allowed.Servers[name], err = withConfinedHelper(turn, definition)
		if err != nil {
			return nil, nil, err
		}
		rules = append(rules, "mcp__"+notInToolName().ReplaceAllString(name, "_"))
	}
	if len(rules) == 0 {
		return nil, nil, nil
	}
	text, err := json.Marshal(allowed, json.Deterministic(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return nil, nil, unreadable(vaultServersFile, err)
	}
	if err := setup.WriteFiles(turn.Home, map[string]string{allowedServersFile: string(text)}); err != nil {
		return nil, nil, err
	}
	return []string{"--mcp-config=" + filepath.Join(turn.Home, allowedServersFile)}, rules, nil
}
