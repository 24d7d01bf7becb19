package drafting

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// stagingFolder holds a draft until it is whole. It lies beside the draft's place, so that a rename can put it there.
const stagingFolder = ".partial"

// draft is a file, a link or a folder of them. An empty one stands for nothing at all.
type draft struct {
	// files holds it under draftName, so that its hash does not depend on where it lies.
	files tree.Tree
}

const draftName = "draft"

func fileDraft(entry tree.Entry) draft {
	if entry.Kind == tree.Absent {
		return draft{}
	}
	return draft{files: tree.Tree{draftName: entry}}
}

func folderDraft(files tree.Tree) draft {
	within := tree.Tree{}
	for name, entry := range files {
		within[draftName+"/"+name] = entry
	}
	return draft{files: within}
}

// readDraft gives what stands at a path.
func readDraft(path string) (draft, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return draft{}, nil
	case err != nil:
		return draft{}, err
	case info.IsDir():
		files, err := tree.Read(tree.Dir(path))
		return folderDraft(files), err
	case info.Mode().IsRegular():
		return fileDraft(tree.FileIn(filepath.Dir(path), filepath.Base(path))), nil
	}
	target, err := os.Readlink(path)
	return fileDraft(tree.Entry{Kind: tree.Link, Target: target}), err
}

// hash is empty for nothing at all.
func (d draft) hash() (string, error) {
	if len(d.files) == 0 {
		return "", nil
	}
	return d.files.Hash()
}

func hashAt(path string) (string, error) {
	present, err := readDraft(path)
	if err != nil {
		return "", err
	}
	return present.hash()
}

// outcome is what came of putting a draft in its place.
type outcome int

const (
	alreadyThere outcome = iota
	replaced
	keptAsEdited
)

// put makes a path hold the draft, unless a person has changed or removed what stood there when its hash was taken.
// It returns the draft's own hash.
func (d draft) put(path, lastHash string) (hash string, did outcome, err error) {
	hash, err = d.hash()
	if err != nil {
		return "", keptAsEdited, err
	}
	present, err := hashAt(path)
	switch {
	case err != nil:
		return hash, keptAsEdited, err
	case present == hash:
		return hash, alreadyThere, nil
	case present != lastHash:
		return hash, keptAsEdited, nil
	}
	return hash, replaced, d.replace(path)
}

func (d draft) replace(path string) error {
	if len(d.files) == 0 {
		return tree.Remove(path)
	}
	staging := filepath.Join(filepath.Dir(path), stagingFolder)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), tree.Remove(staging)); err != nil {
		return err
	}
	defer func() { _ = tree.Remove(staging) }() // The next draft there removes what is left.
	if err := d.files.Write(staging); err != nil {
		return err
	}
	if err := tree.Remove(path); err != nil {
		return err
	}
	return os.Rename(filepath.Join(staging, draftName), path)
}
