package claude_test

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/dev/conformance"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

func link(target string) tree.Entry { return tree.Entry{Kind: tree.Link, Target: target} }

func TestServers(t *testing.T) {
	t.Setenv("INDEX_PORT", "2")
	vault := tree.Tree{
		".mcp.json": link(".claude/../config/mcp.json"),
		".claude":   link("agent"),
		"config/mcp.json": tree.Text("\ufeff" + `{"mcpServers": {
			"a": {"url": "http://localhost:${UNSET_PORT:-1}/mcp"},
			"b": {"url": "http://localhost:${INDEX_PORT:-1}"},
			"c": {"url": "http://localhost:${VAULT_PORT}"},
			"d": {"command": "index"}}}`),
		"agent/settings.json": tree.Text(`{"env": {"VAULT_PORT": 3, "ANTHROPIC_BASE_URL": "http://localhost:4"}}`),
	}
	want := []adapter.Server{
		{Name: "a", URL: "http://localhost:1/mcp"},
		{Name: "b", URL: "http://localhost:2"},
		{Name: "c", URL: "http://localhost:3"},
		{Name: "d"},
		{Name: "ANTHROPIC_BASE_URL", URL: "http://localhost:4", ServesModel: true},
	}
	got, err := claude.New().Servers(vault)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestNoServers(t *testing.T) {
	for _, vault := range []tree.Tree{{}, {".mcp.json": tree.Text("\n")}, {".claude": link("../shared")}} {
		got, err := claude.New().Servers(vault)
		if err != nil || got != nil {
			t.Errorf("%+v gave %+v and %v", vault, got, err)
		}
	}
}

func TestBrokenServerFiles(t *testing.T) {
	for says, vault := range map[string]tree.Tree{
		".mcp.json":             {".mcp.json": tree.Text("{")},
		`server "a"`:            {".mcp.json": tree.Text(`{"mcpServers": {"a": 1}}`)},
		"out of the vault":      {".mcp.json": link("/etc/mcp.json")},
		"circle":                {".mcp.json": link(".mcp.json")},
		"not a plain file":      {".mcp.json": link("gone.json")},
		".claude/settings.json": {".claude/settings.json": tree.Text("{")},
	} {
		_, err := claude.New().Servers(vault)
		conformance.WantFault(t, err, adapter.Fatal, says)
	}
}
