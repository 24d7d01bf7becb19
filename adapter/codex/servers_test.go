package codex_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/codex"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const configFile = ".codex/config.toml"

func link(target string) tree.Entry { return tree.Entry{Kind: tree.Link, Target: target} }

func TestServers(t *testing.T) {
	const text = `
mcp_servers.index.command = "node"
[mcp_servers."my notes.app"]
url = "http://localhost:27123/mcp"
[mcp_servers.retired]
command = "node"
enabled = false
`
	want := []adapter.Server{{Name: "index"}, {Name: "my notes.app", URL: "http://localhost:27123/mcp"}}
	for name, vault := range map[string]tree.Tree{
		"plain":           {configFile: tree.Text(text)},
		"byte order mark": {configFile: tree.Text("\ufeff" + text)},
		"linked file":     {configFile: link("../shared/codex.toml"), "shared/codex.toml": tree.Text(text)},
		"linked folder":   {".codex": link("shared"), "shared/config.toml": tree.Text(text)},
	} {
		got, err := codex.New().Servers(vault)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %+v (%v)", name, got, err)
		}
	}
	got, err := codex.New().Servers(tree.Tree{})
	if err != nil || got != nil {
		t.Errorf("a vault without settings gave %+v (%v)", got, err)
	}
}

func TestServersOfBrokenSettings(t *testing.T) {
	for cause, entry := range map[string]tree.Entry{
		"line 2":           tree.Text("\n[mcp_servers"),
		"mcp_servers.a":    tree.Text("mcp_servers.a = 1"),
		"not a plain file": {Kind: tree.Folder},
		"out of the vault": link("../../config.toml"),
		"leads out":        link("/etc/config.toml"),
		"circle":           link("config.toml"),
	} {
		_, err := codex.New().Servers(tree.Tree{configFile: entry})
		if err == nil || !strings.Contains(err.Error(), configFile) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that says %q", err, cause)
		}
	}
}
