package setup

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// WriteFiles replaces whatever the agent left under these names, and follows no link out of dir.
func WriteFiles(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, text := range files {
		if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := root.RemoveAll(name); err != nil {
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
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > 256<<20 {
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
