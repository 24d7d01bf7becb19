package generate

import (
	"embed"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/text/config"
)

//go:embed data
var dataFiles embed.FS

// dataText gives an embedded file. Like load, it panics at a fault, which can only be in the program itself.
func dataText(name string) string {
	data, err := dataFiles.ReadFile("data/" + name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(data), "\r", "")
}

// load decodes an embedded YAML file.
func load[T any](name string) (value T) {
	data, err := config.ToJSON(name, strings.NewReader(dataText(name)))
	if err == nil {
		err = json.Unmarshal(data, &value, json.RejectUnknownMembers(true))
	}
	if err != nil {
		panic(err)
	}
	return value
}

// fill puts values in the place of their marks, such as {name}. They come in pairs, the mark first.
func fill(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
