package canary

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/note"
)

// This file remembers what left the vault from one snapshot to the next. The ledger has only what left during a task,
// and a restoring must also know of an original that the owner removed in between.

// formerFile is a version of a file that the vault once had. It is stored with gob.
type formerFile struct {
	Path, Digest string
	// LastTask is the latest task that may have seen it.
	LastTask int
}

func (c *Canary) formerFilesPath() string { return filepath.Join(c.dir, formerFilesFile) }

func (c *Canary) formerFiles() ([]formerFile, error) {
	data, err := os.ReadFile(c.formerFilesPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var files []formerFile
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&files); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; remove it to go on", c.formerFilesPath(), err)
	}
	return files, nil
}

// keepFormerFiles adds each file that has gone since the previous snapshot, and each note that has lost text.
func (c *Canary) keepFormerFiles(previous, present *snapshot.Snapshot) error {
	if len(c.tasks) == 0 {
		return nil
	}
	var added []formerFile
	for _, was := range previous.Files {
		if c.hasLostContent(was, present.Find(was.Path)) {
			added = append(added, formerFile{Path: asInLedger(was.Path), Digest: was.Digest.String(), LastTask: len(c.tasks)})
		}
	}
	if len(added) == 0 {
		return nil
	}
	earlier, err := c.formerFiles()
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(append(earlier, added...)); err != nil {
		return err
	}
	return textfile.Replace(c.formerFilesPath(), &data)
}

// hasLostContent is false of a note that was only added to, and of an attachment that is still there.
func (c *Canary) hasLostContent(was, is snapshot.File) bool {
	switch {
	case was.Digest == is.Digest || was.Digest.String() == "":
		return false
	case is.Digest.String() == "":
		return true
	case !note.IsNote(was.Path):
		return false
	}
	lost, err := sentencesOnlyIn(c.store().Copy(was.Digest.String()), c.store().Copy(is.Digest.String()))
	return err != nil || len(lost) > 0
}

// digestsInUse lists the copies that a restoring of any task may need. Of a former attachment it needs only the digest.
func (c *Canary) digestsInUse() map[string]bool {
	digests := c.neededDigests(everyTask)
	files, _ := c.formerFiles() // A restoring reports that they cannot be read.
	for _, file := range files {
		if note.IsNote(file.Path) {
			digests[file.Digest] = true
		}
	}
	return digests
}
