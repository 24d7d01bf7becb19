// Package vaultconfig reads a CLI's settings from a vault, and works out
// which of the MCP servers in them a turn may use. It knows no CLI's own keys.
package vaultconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// mostLinks is how many links Linux follows in one path.
const mostLinks = 40

// ErrLeavesVault means that a file is not part of the vault, although the vault has a name for it.
var ErrLeavesVault = errors.New("a link leads out of the vault")

var errNotAFile = errors.New("it is not a plain file")

// Files reads one file of a vault. It follows a link as long as that stays in the vault.
type Files func(name string) ([]byte, error)

// InTree reads from a listed vault.
func InTree(vault tree.Tree) Files {
	return func(name string) ([]byte, error) {
		target, err := Resolve(vault, name)
		if err != nil {
			return nil, err
		}
		switch {
		case vault[target].Kind == tree.Absent && vault[name].Kind == tree.Absent:
			return nil, fs.ErrNotExist
		case vault[target].Kind == tree.File:
			return vault[target].Bytes()
		}
		return nil, errNotAFile
	}
}

// OnDisk reads from a work copy, in which the agent may have left a pipe or something endless.
func OnDisk(vault string) Files {
	return func(name string) ([]byte, error) {
		root, err := os.OpenRoot(vault)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		info, err := root.Stat(name)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return nil, errNotAFile
		}
		if info.Size() > tree.MaxText {
			return nil, tree.ErrTooLarge
		}
		return root.ReadFile(name)
	}
}

// Resolve gives the path that name leads to once every link on the way is followed.
func Resolve(vault tree.Tree, name string) (string, error) {
	reached := "."
	ahead := strings.Split(name, "/")
	for links := 0; len(ahead) > 0; {
		next := path.Join(reached, ahead[0])
		ahead = ahead[1:]
		entry := vault[next]
		switch {
		case next == "..", path.IsAbs(entry.Target):
			return "", ErrLeavesVault
		case entry.Kind != tree.Link:
			reached = next
		case links == mostLinks:
			return "", errors.New("its links go round in a circle")
		default:
			links++
			ahead = append(strings.Split(entry.Target, "/"), ahead...)
		}
	}
	return reached, nil
}

// Load decodes a settings file, which may have comments, trailing commas and a byte order mark.
// A file that is missing or blank sets nothing.
func Load[T any](files Files, name string, into *T) error {
	text, err := files(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return unreadable(name, err)
	}
	if err := decode(text, into); err != nil {
		return unreadable(name, err)
	}
	return nil
}

func unreadable(name string, cause error) error {
	return fmt.Errorf("cannot read the vault's %s: %w; repair it", name, cause)
}

func decode[T any](text []byte, into *T) error {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	// The parser wants a line break after a last comment, which the CLIs do not.
	plain, err := hujson.Standardize(append(bytes.Clone(text), '\n'))
	if err != nil {
		return err
	}
	return stream.Decode(plain, into)
}
