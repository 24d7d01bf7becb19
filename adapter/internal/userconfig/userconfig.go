// Package userconfig reads the files in which a user has set their CLI up. It knows no CLI's own keys.
// Its errors never quote a file, which can hold a credential.
package userconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// ErrInvalid is the cause for a file that cannot be decoded.
var ErrInvalid = errors.New("it is not valid")

// Read gives a file without its byte order mark. One that is missing is empty.
func Read(user *adapter.User, path string) ([]byte, error) {
	text, err := user.ReadSettings(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, Unreadable(path, errors.Unwrap(err))
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), nil
}

// Unreadable is the error for settings that may or may not choose a route.
func Unreadable(path string, cause error) error {
	return fmt.Errorf("cannot read %s (%w), so it is not known which server your CLI would use; repair it", path, cause)
}

// JSON decodes a file over what into holds. One that is missing or blank sets nothing.
func JSON[T any](user *adapter.User, path string, into *T) error {
	text, err := Read(user, path)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return err
	}
	if stream.Decode(text, into) != nil {
		return Unreadable(path, ErrInvalid)
	}
	return nil
}

// DecodeJSONC decodes the text of a file that may have comments and trailing commas.
func DecodeJSONC[T any](path string, text []byte, into *T) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	plain, err := hujson.Standardize(append(bytes.Clone(text), '\n')) // A last comment needs a line break.
	if err != nil || stream.Decode(plain, into) != nil {
		return Unreadable(path, ErrInvalid)
	}
	return nil
}

// NamesCredential says whether a header or a parameter of this name is likely to hold one.
// To hide every value would garble evidence, since a title or a media type can be in a note too.
func NamesCredential(name string) bool {
	return stream.Mentions(name, "auth", "key", "token", "secret", "sig", "password", "cookie", "credential", "jwt")
}

// Dotenv gives the variables of a .env file. It passes over other lines, as the CLIs do.
func Dotenv(text []byte) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		name, value, isSetting := strings.Cut(line, "=")
		if isSetting && !strings.HasPrefix(name, "#") {
			variables[strings.TrimSpace(name)] = dotenvValue(strings.TrimSpace(value))
		}
	}
	return variables
}

func dotenvValue(written string) string {
	for _, quote := range []string{`"`, "'", "`"} {
		if rest, isQuoted := strings.CutPrefix(written, quote); isQuoted {
			value, _, _ := strings.Cut(rest, quote)
			return value
		}
	}
	value, _, _ := strings.Cut(written, " #")
	return strings.TrimSpace(value)
}
