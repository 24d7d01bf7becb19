// Package settings adds a hook to the JSON settings of Claude Code or Codex, and takes it out again.
// Every other byte of the file stays as it is. It runs no hook.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

const (
	largestMiB    = 16
	byteOrderMark = "\ufeff"
)

// Edit gives new settings for old ones, which are empty if there are none.
type Edit func(old []byte) ([]byte, error)

// WouldChange reports whether an edit makes a difference to a file.
func WouldChange(path string, edit Edit) (bool, error) {
	old, edited, err := apply(path, edit)
	return !bytes.Equal(old, edited), err
}

// Change edits a file whole or not at all. A link stays one, since settings are often kept with other dotfiles.
func Change(path string, edit Edit) error {
	_, edited, err := apply(path, edit)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return textfile.Replace(path, bytes.NewReader(edited))
}

func apply(path string, edit Edit) (old, edited []byte, err error) {
	old, err = textfile.Bytes(path, largestMiB)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	text, hasMark := bytes.CutPrefix(old, []byte(byteOrderMark))
	edited, err = edit(text)
	if err != nil {
		return nil, nil, fmt.Errorf("%s is left as it is: %w; mend it, and repeat the command", path, err)
	}
	if hasMark {
		edited = append([]byte(byteOrderMark), edited...)
	}
	return old, edited, nil
}
