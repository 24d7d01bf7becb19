package opencode

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// providerLayer holds the providers of one settings file, each as it was written, with its placeholders filled in.
type providerLayer struct {
	Providers map[string]jsontext.Value `json:"provider"`
}

// providerLayers reads the user's settings and the vault's. Each outranks those before it.
func providerLayers(user *adapter.User, vault tree.Tree) ([]providerLayer, error) {
	global := filepath.Join(cmp.Or(user.Env["XDG_CONFIG_HOME"], filepath.Join(user.Home(), ".config")), "opencode")
	reader := layerReader{user: user}
	reader.addFile(filepath.Join(global, "config.json"))
	reader.addFolder(global)
	reader.addFile(user.Env["OPENCODE_CONFIG"])
	reader.addVaultFolder(vault, ".")
	reader.addVaultFolder(vault, settingsFolder)
	reader.addFolder(filepath.Join(user.Home(), settingsFolder))
	reader.addFolder(user.Env["OPENCODE_CONFIG_DIR"])
	reader.add("OPENCODE_CONFIG_CONTENT", ".", []byte(user.Env["OPENCODE_CONFIG_CONTENT"]))
	return reader.layers, reader.err
}

// layerReader keeps the first error.
type layerReader struct {
	user   *adapter.User
	layers []providerLayer
	err    error
}

func (r *layerReader) addFolder(folder string) {
	if folder == "" {
		return
	}
	for _, name := range settingsFiles {
		r.addFile(filepath.Join(folder, name))
	}
}

func (r *layerReader) addFile(file string) {
	if file == "" {
		return
	}
	text, err := userconfig.Read(r.user, file)
	r.err = cmp.Or(r.err, err)
	r.add(file, filepath.Dir(file), text)
}

// add takes settings of the user's, in which a {file:PATH} is relative to dir.
func (r *layerReader) add(name, dir string, text []byte) {
	filled := fillIn(text, r.user, func(file string) []byte {
		if inHome, found := strings.CutPrefix(file, "~/"); found {
			file = filepath.Join(r.user.Home(), inHome)
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		content, _ := r.user.ReadSettings(file) // One that is missing may belong to a comment, or to an MCP server.
		return content
	})
	var layer providerLayer
	r.err = cmp.Or(r.err, userconfig.Decode(name, filled, userconfig.RouteWords{`"provider"`}, &layer))
	r.layers = append(r.layers, layer)
}

func (r *layerReader) addVaultFolder(vault tree.Tree, folder string) {
	for _, name := range settingsFiles {
		var layer providerLayer
		err := vaultconfig.Load(filledIn(vaultconfig.InTree(vault), r.user), path.Join(folder, name), &layer)
		r.err = cmp.Or(r.err, err)
		r.layers = append(r.layers, layer)
	}
}
