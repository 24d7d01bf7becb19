package putback

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/text/textfile"
)

const ownerMayWrite = 0o200

// unlockedFolders are the read-only folders that have been opened for writing.
// They are noted on disk first, so that the next restoring can lock them again if this one is killed.
type unlockedFolders struct {
	path  string
	modes map[string]fs.FileMode
}

func readUnlocked(stateDir string) (unlockedFolders, error) {
	u := unlockedFolders{path: filepath.Join(stateDir, "unlocked"), modes: map[string]fs.FileMode{}}
	data, err := os.ReadFile(u.path)
	if errors.Is(err, fs.ErrNotExist) {
		return u, nil
	}
	if err != nil {
		return u, err
	}
	return u, gob.NewDecoder(bytes.NewReader(data)).Decode(&u.modes)
}

// add opens a folder for writing, if it is not open already.
func (u unlockedFolders) add(folder string) error {
	info, err := os.Stat(folder)
	if err != nil || info.Mode()&ownerMayWrite != 0 {
		return err
	}
	u.modes[folder] = info.Mode()
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(u.modes); err != nil {
		return err
	}
	if err := textfile.Replace(u.path, &data); err != nil {
		return err
	}
	return os.Chmod(folder, info.Mode()|ownerMayWrite)
}

func (u unlockedFolders) lockAgain() error {
	if len(u.modes) == 0 {
		return nil
	}
	for folder, mode := range u.modes {
		if err := os.Chmod(folder, mode); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		delete(u.modes, folder)
	}
	return os.Remove(u.path)
}
