package opencode_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/opencode"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

func TestServers(t *testing.T) {
	t.Setenv("MODEL_PORT", "11434")
	got, err := opencode.New().Servers(tree.Tree{
		"port.txt": tree.Text("27123\n"),
		"opencode.jsonc": tree.Text(`{
			"mcp": {"notes": {"url": "http://localhost:{file:./port.txt}"}, "off": {"type": "local"}, "on": {"enabled": false}},
			"provider": {"ollama": {"options": {"baseURL": "http://localhost:{env:MODEL_PORT}/v1"}}, "openai": {}}}`),
		".opencode/opencode.json": tree.Text(`{
			"mcp": {"notes": {"timeout": 5}, "off": {"enabled": false}, "on": {"enabled": true}},
			"provider": {"other": {"models": {"m": {"provider": {"api": "http://localhost:8080"}}}}}}`),
	})
	want := []adapter.Server{
		{Name: "notes", URL: "http://localhost:27123"},
		{Name: "on"},
		{Name: "ollama", URL: "http://localhost:11434/v1", ServesModel: true},
		{Name: "other", URL: "http://localhost:8080", ServesModel: true},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}

	_, err = opencode.New().Servers(tree.Tree{".opencode/opencode.json": tree.Text(`{"mcp": {"notes": 3}}`)})
	if err == nil || !strings.Contains(err.Error(), ".opencode/opencode.json") {
		t.Errorf("a broken file gave %v", err)
	}
}

func TestEveryHostOfAProviderIsNamed(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	route, err := adapter.RouteOf(opencode.New(), adapter.NewUser(nil), tree.Tree{
		"opencode.json": tree.Text(`{"provider": {"own": {"api": "https://own.test", "models": {
			"a": {"provider": {"api": "https://other.test"}}, "b": {"provider": {"api": "https://own.test/v2"}}}}}}`),
	})
	const want = "the model's provider (own at own.test, own at other.test)"
	if err != nil || route.Server != want {
		t.Errorf("got %q (%v), want %q", route.Server, err, want)
	}
}
