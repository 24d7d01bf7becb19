package textfile

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Replace writes a file whole or not at all. A new file is private to its owner, and an old one keeps its mode.
// Its error wraps the system's, by which a caller can tell a full disk.
func Replace(path string, content io.Reader) error {
	if err := replace(path, content); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, content io.Reader) error {
	// The name is short, since the file's own may be as long as the system allows.
	temporary, err := os.CreateTemp(filepath.Dir(path), ".migrate-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name()) // Once renamed, it is no longer there.
	defer temporary.Close()
	if _, err := io.Copy(temporary, content); err != nil {
		return err
	}
	if err := temporary.Sync(); err != nil {
		return err
	}
	if err := temporary.Close(); err != nil {
		return err
	}
	if old, err := os.Stat(path); err == nil {
		_ = os.Chmod(temporary.Name(), old.Mode()) // Some file systems have no modes.
	}
	return os.Rename(temporary.Name(), path)
}
