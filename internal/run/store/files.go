package store

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/schemas"
)

// WriteDocument writes a file whole or not at all.
func WriteDocument(path string, doc schemas.Document) error {
	data, err := schemas.Encode(doc)
	if err != nil {
		return err
	}
	return textfile.Replace(path, bytes.NewReader(data))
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
