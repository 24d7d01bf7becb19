package opencode

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
)

// The CLI fills these in before it parses a settings file.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{(env|file):[^}]+\}`) })

// filledIn reads files with each {env:NAME} and {file:PATH} replaced. A file outside the vault counts as empty.
func filledIn(files vaultconfig.Files, user *adapter.User) vaultconfig.Files {
	return func(name string) ([]byte, error) {
		text, err := files(name)
		if err != nil {
			return nil, err
		}
		return fillIn(text, user, func(file string) []byte {
			content, _ := files(path.Join(path.Dir(name), file)) // The CLI reports one that is missing.
			return content
		}), nil
	}
}

func fillIn(text []byte, user *adapter.User, read func(file string) []byte) []byte {
	return placeholder().ReplaceAllFunc(text, func(match []byte) []byte {
		kind, source, _ := strings.Cut(string(match[1:len(match)-1]), ":")
		value := user.Env[source]
		if kind == "file" {
			value = strings.TrimSpace(string(read(source)))
		}
		quoted, _ := jsontext.AppendQuote(nil, value) // It mends text that is not UTF-8.
		return quoted[1 : len(quoted)-1]
	})
}
