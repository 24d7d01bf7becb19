package author

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// editMember changes one top-level value of a JSON file, if it has one.
// It keeps the others, known or not, in their order.
func editMember[T any](files tree.Tree, file, member string, edit func(*T)) error {
	data, err := files[file].Bytes()
	if err != nil {
		return err
	}
	text := prose.Decode(data)
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	for decoder.StackPointer() != jsontext.Pointer("/"+member) {
		_, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	var value T
	start := decoder.InputOffset()
	if err := json.UnmarshalDecode(decoder, &value); err != nil {
		return err
	}
	edit(&value)
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return err
	}
	whole := jsontext.Value(text[:start] + ":" + string(encoded) + text[decoder.InputOffset():])
	if err := whole.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	files[file] = tree.Text(strings.TrimSpace(string(whole)) + "\n")
	return nil
}
