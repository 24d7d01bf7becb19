package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"

	"github.com/vaultgate/migrate/schemas"
)

// WriteDocument writes a file whole or not at all.
func WriteDocument(path string, doc schemas.Document) error {
	data, err := schemas.Encode(doc)
	if err != nil {
		return err
	}
	return WriteFile(path, data)
}

// WriteFile replaces a file in one step. A new file is private to its owner, and an old one keeps its mode.
// Unlike atomic.WriteFile it wraps the system's error, by which a caller can tell a full disk.
func WriteFile(path string, data []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return fmt.Errorf("cannot create temp file: %w", err)
	}
	defer os.Remove(temporary.Name()) // Once renamed, it is no longer there.
	defer temporary.Close()
	if _, err := temporary.Write(data); err != nil {
		return fmt.Errorf("cannot write data to tempfile %q: %w", temporary.Name(), err)
	}
	if err := temporary.Sync(); err != nil {
		return fmt.Errorf("can't flush tempfile %q: %w", temporary.Name(), err)
	}
	if err := temporary.Close(); err != nil {
		return fmt.Errorf("can't close tempfile %q: %w", temporary.Name(), err)
	}
	if old, err := os.Stat(path); err == nil {
		_ = os.Chmod(temporary.Name(), old.Mode()) // Some file systems have no modes.
	}
	if err := atomic.ReplaceFile(temporary.Name(), path); err != nil {
		return fmt.Errorf("cannot replace %q with tempfile %q: %w", path, temporary.Name(), err)
	}
	return nil
}

// syncTree makes the files and folders under dir survive a loss of power.
func syncTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, item fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if item.IsDir() || item.Type().IsRegular() {
			return syncOne(path)
		}
		return nil
	})
}

func syncOne(path string) error {
	if runtime.GOOS == "windows" { // It cannot flush what was opened for reading.
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
