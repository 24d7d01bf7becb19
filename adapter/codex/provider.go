package codex

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
)

var directProvider = []string{
	// The built-in provider's retries cannot be capped. With no base URL, this one goes where that one would.
	`model_provider="direct"`,
	`model_providers.direct.name="OpenAI"`,
	`model_providers.direct.requires_openai_auth=true`,
	`model_providers.direct.env_http_headers=` +
		`{OpenAI-Organization="OPENAI_ORGANIZATION",OpenAI-Project="OPENAI_PROJECT"}`,
	`model_providers.direct.request_max_retries=1`,
	`model_providers.direct.stream_max_retries=2`,
}

// providerSettings say where the turn's requests go.
func providerSettings(turn adapter.Turn, subscribed bool) []string {
	var list []string
	choosesProvider := func(setting string) bool { return strings.HasPrefix(setting, "model_provider=") }
	if !slices.ContainsFunc(turn.Route.Settings, choosesProvider) {
		list = slices.Concat(directProvider, endpointSettings(turn, subscribed && !needsNoLogin(turn)))
	}
	list = append(list, turn.Route.Settings...)
	for _, name := range slices.Sorted(maps.Keys(turn.Env)) {
		if slices.Contains(turn.Route.Hidden, name) || strings.HasPrefix(name, providerHeader) {
			list = append(list, "shell_environment_policy.set."+name+`=""`)
		}
	}
	return append(list, "features.unbounded_connection_retries=false")
}

// endpointSettings send the requests to the user's own base URL, if there is one.
func endpointSettings(turn adapter.Turn, subscribed bool) []string {
	url := strings.TrimSuffix(turn.Env[baseURLVariable], "/")
	if url == "" {
		return nil
	}
	list := []string{fmt.Sprintf("model_providers.direct.base_url=%q", url)}
	if subscribed {
		list = append(list,
			fmt.Sprintf("chatgpt_base_url=%q", strings.TrimSuffix(url, "/codex")), // the account's requests too
			"features.enable_request_compression=false",                           // a proxy may not know zstd
		)
	}
	return list
}
