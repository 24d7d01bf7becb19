// Package setup is what harnesses share around a turn: checking its effort and tools, and writing and reading
// files in a folder where the agent may have left links and pipes. It knows no CLI's own settings.
package setup

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// CheckEffort refuses a reasoning effort that is not known. A CLI would only warn, and run at its default.
func CheckEffort(cli, effort string, known ...string) error {
	if effort == "" || slices.Contains(known, effort) {
		return nil
	}
	return stream.Faultf(adapter.Fatal, "%s has no reasoning effort %q that a trial can use; use one of %s", cli, effort, strings.Join(known, ", "))
}

// Withheld lists the tools to take away so that only those asked for are left, or else the usual ones.
func Withheld(cli string, asked, usual, extra []string) ([]string, error) {
	if len(asked) == 0 {
		return slices.Clone(extra), nil
	}
	known := slices.Concat(usual, extra)
	for _, tool := range asked {
		if !slices.Contains(known, tool) {
			return nil, stream.Faultf(adapter.Fatal, "%s has no tool %q; choose from %s", cli, tool, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(known, func(tool string) bool { return slices.Contains(asked, tool) }), nil
}

// WriteFiles replaces whatever the agent left under these names, and follows no link out of dir.
func WriteFiles(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, text := range files {
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// ReadFile reads a file that the agent may have replaced with a link, a pipe or something endless.
func ReadFile(dir, name string) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > 256<<20 {
		return nil, &fs.PathError{Op: "read", Path: name, Err: errors.New("not a plain file of at most 256 MB")}
	}
	return root.ReadFile(name)
}

// ReadLog passes the rows of a CLI's log to handle. The time limit may have cut the last one short.
func ReadLog(home, name string, handle func(kind string, row []byte) error) (unknown int, err error) {
	data, err := ReadFile(home, name)
	if err != nil {
		return 0, err
	}
	return stream.Events(adapter.Output{Stdout: bytes.NewReader(data), TimedOut: true}, handle)
}
