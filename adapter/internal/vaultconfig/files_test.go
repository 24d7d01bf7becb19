package vaultconfig_test

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const settingsFile = "cli/settings.json"

type settings struct {
	URL string `json:"url"`
}

func link(target string) tree.Entry { return tree.Entry{Kind: tree.Link, Target: target} }

func TestLoad(t *testing.T) {
	plain := tree.Text(`{"url": "http://a"}`)
	for name, vault := range map[string]tree.Tree{
		"comments":        {settingsFile: tree.Text(`{/* a */ "url": "http://a",} // b`)},
		"byte order mark": {settingsFile: tree.Text("\ufeff" + `{"url": "http://a"}`)},
		"repeated key":    {settingsFile: tree.Text(`{"url": "http://b", "url": "http://a"}`)},
		"linked file":     {settingsFile: link("../real.json"), "real.json": plain},
		"linked folder":   {"cli": link("a/b"), "a/b/settings.json": link("../real.json"), "a/real.json": plain},
	} {
		var got settings
		err := vaultconfig.Load(vaultconfig.InTree(vault), settingsFile, &got)
		if err != nil || got.URL != "http://a" {
			t.Errorf("%s: got %+v and %v", name, got, err)
		}
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	for want, entry := range map[string]tree.Entry{
		"line 2":            tree.Text("{\n?"),
		"/url":              tree.Text(`{"url": 3}`),
		"out of the vault":  link("../../settings.json"),
		"a link leads out":  link("/settings.json"),
		"round in a circle": link("settings.json"),
		"not a plain file":  {Kind: tree.Folder},
	} {
		err := vaultconfig.Load(vaultconfig.InTree(tree.Tree{settingsFile: entry}), settingsFile, &settings{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), settingsFile) {
			t.Errorf("got %v, want an error that names the file and says %q", err, want)
		}
	}
}
