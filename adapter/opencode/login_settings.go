package opencode

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// providerSettings is what an entry of a providerLayer says of the route.
type providerSettings struct {
	URL string `json:"api"`
	// Keys name the variables that can hold its key.
	Keys    []string `json:"env"`
	Options struct {
		URL        string            `json:"baseURL"`
		BedrockURL string            `json:"endpoint"`
		Key        string            `json:"apiKey"`
		Headers    map[string]string `json:"headers"`
		Profile    string            `json:"profile"`
	} `json:"options"`
	Models map[string]struct {
		Provider struct {
			URL string `json:"api"`
		} `json:"provider"`
	} `json:"models"`
}

func (p providerSettings) addresses() []string {
	addresses := []string{p.Options.BedrockURL, p.Options.URL, p.URL}
	for _, name := range slices.Sorted(maps.Keys(p.Models)) {
		addresses = append(addresses, p.Models[name].Provider.URL)
	}
	for i, address := range addresses {
		addresses[i] = os.ExpandEnv(address)
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
}

// secrets are the credentials that the settings themselves hold.
func (p providerSettings) secrets() []string {
	secrets := []string{p.Options.Key}
	for header, value := range p.Options.Headers {
		if userconfig.NamesCredential(header) {
			secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
		}
	}
	return secrets
}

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
