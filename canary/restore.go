package canary

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Restore makes those of the confirmed repairs that are still the same, and returns them.
// If one fails, those that were made before it are still recorded and returned.
func (c *Canary) Restore(number int, confirmed []Repair) ([]Repair, error) {
	current, err := c.Repairs(number)
	if err != nil {
		return nil, err
	}
	made, repairErr := c.makeRepairs(current, confirmed)
	if len(made) == 0 {
		return nil, repairErr
	}
	entry := schemas.Entry{Kind: schemas.RestoreEntry, Task: number}
	for _, repair := range made {
		entry.Paths = append(entry.Paths, repair.Path)
	}
	return made, errors.Join(repairErr, c.add(entry))
}

func (c *Canary) makeRepairs(current, confirmed []Repair) (made []Repair, err error) {
	isConfirmed := map[Repair]bool{}
	for _, repair := range confirmed {
		isConfirmed[repair] = true
	}
	for _, repair := range current {
		if repair.Obstacle != "" || !isConfirmed[repair] {
			continue
		}
		if err := c.putBack(repair); err != nil {
			return made, err
		}
		made = append(made, repair)
	}
	return made, nil
}

func (c *Canary) putBack(repair Repair) error {
	before := repair.change.Before
	after := repair.change.After
	if kindOf(before) == tree.File && kindOf(after) == tree.File {
		return replaceFile(repair.diskPath, c.kept(before))
	}

	if kindOf(after) == tree.Absent {
		removeEmptyFolders(repair.diskPath)
	} else if err := os.Remove(repair.diskPath); err != nil {
		return err
	}
	if repair.Removes {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(repair.diskPath), 0o777); err != nil {
		return err
	}
	if kindOf(before) == tree.Link {
		return os.Symlink(before.Target, repair.diskPath)
	}
	return createFile(repair.diskPath, c.kept(before))
}

func replaceFile(diskPath string, content tree.Entry) error {
	source, err := content.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	return textfile.Replace(diskPath, source)
}

// createFile overwrites nothing, since a disk that ignores case may have another file by this name.
func createFile(diskPath string, content tree.Entry) error {
	source, err := content.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(diskPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Close())
}

// removeEmptyFolders clears the place of a file that had become a folder. Whatever stays makes putting it back fail.
func removeEmptyFolders(top string) {
	var folders []string
	_ = filepath.WalkDir(top, func(name string, item fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if item.IsDir() {
			folders = append(folders, name)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		_ = os.Remove(folder)
	}
}
