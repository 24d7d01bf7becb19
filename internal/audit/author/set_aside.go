package author

import (
	"bytes"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// withReason is a fixture.json with its reason first, where a reader sees it, and all else as it was.
type withReason struct {
	SetAside string         `json:"set_aside,omitempty"`
	Rest     jsontext.Value `json:",embed"`
}

// SetAside writes into the fixture in a folder why no gate is to run it. An empty reason brings it back.
func SetAside(folder, reason string) error {
	data, err := tree.FileIn(folder, "fixture.json").Bytes()
	if err != nil {
		return err
	}
	var fixture withReason
	if err := json.Unmarshal([]byte(prose.Decode(data)), &fixture); err != nil {
		return err
	}
	fixture.SetAside = reason
	data, err = json.Marshal(fixture, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(folder, "fixture.json"), bytes.NewReader(append(data, '\n')))
}
