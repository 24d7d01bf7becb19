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
	"github.com/vaultgate/migrate/internal/text/prose"
)

// ErrInvalid is the cause for a file that cannot be decoded.
var ErrInvalid = errors.New("it is not valid")

// Read gives a file in UTF-8, without a byte order mark. One that is missing is nil.
func Read(user *adapter.User, path string) ([]byte, error) {
	text, err := user.ReadSettings(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, Unreadable(path, errors.Unwrap(err))
	}
	return []byte(prose.Decode(text)), nil
}

// Unreadable is the error for settings that may or may not choose a route.
func Unreadable(path string, cause error) error {
	return fmt.Errorf("cannot read %s (%w), so it is not known which server your CLI would use; repair it", path, cause)
}

// RouteWords are the words of which settings must have one to choose a route.
// A file without any is not decoded, so that a fault in it stops nobody.
type RouteWords []string

// AreIn reports whether a file's text may choose a route.
func (w RouteWords) AreIn(text []byte) bool { return stream.ContainsAny(string(text), w...) }

// Load is [Decode] for a file of the user's.
func Load[T any](user *adapter.User, path string, words RouteWords, into *T) error {
	text, err := Read(user, path)
	if err != nil {
		return err
	}
	return Decode(path, text, words, into)
}

// Decode takes JSON that may have comments and trailing commas.
func Decode[T any](path string, text []byte, words RouteWords, into *T) error {
	if !words.AreIn(text) || stream.Decode(text, into) == nil {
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
