// Package history recognises a vault's git repository, copies it as plain files, and finds the commits that it lost.
// It runs git only to read, and does not look at what a commit holds.
package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

const objectsFolder = "objects"

// Identity tells one repository from another that was made in its place.
type Identity struct {
	Exists bool
	// Made is the time on the description file, which `git init` writes and no later command does.
	// It is 0 in a snapshot of an earlier release.
	Made int64
}

// undated stands for the time of a repository that has no description file, or that is kept elsewhere.
const undated = -1

// Identify describes the repository at the top of a folder. One that git would no longer open does not exist.
func Identify(folder string) Identity { return identify(filepath.Join(folder, tree.GitFolder)) }

func identify(repository string) Identity {
	info, err := os.Lstat(repository)
	if err != nil {
		return Identity{}
	}
	if !info.IsDir() { // It points to a repository that is kept elsewhere.
		return Identity{Exists: true, Made: undated}
	}
	for _, needed := range []string{"HEAD", objectsFolder, "refs"} {
		if _, err := os.Lstat(filepath.Join(repository, needed)); err != nil {
			return Identity{}
		}
	}
	description, err := os.Lstat(filepath.Join(repository, "description"))
	if err != nil {
		return Identity{Exists: true, Made: undated}
	}
	return Identity{Exists: true, Made: description.ModTime().UnixNano()}
}

// IsLostIn reports whether the repository is gone at a later time, or another stands in its place.
func (earlier Identity) IsLostIn(later Identity) bool {
	isReplaced := earlier.Made != 0 && later.Made != earlier.Made
	return earlier.Exists && (!later.Exists || isReplaced)
}

// HasObjects is false of a folder with no repository, or with only a pointer to one that is kept elsewhere.
func HasObjects(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, tree.GitFolder, objectsFolder))
	return err == nil
}

// Size gives the bytes of the repository at the top of a folder, as far as it can be read.
func Size(folder string) (size int64) {
	_ = walk(filepath.Join(folder, tree.GitFolder), func(_ string, info fs.FileInfo) error {
		if info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}

// walk visits top, as ".", and all below it. It passes over what cannot be read, and what git removes meanwhile.
func walk(top string, visit func(name string, info fs.FileInfo) error) error {
	return filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if isOutOfReach(err) {
			return nil
		}
		if err != nil {
			return err
		}
		return visit(filepath.Join(".", path[len(top):]), info)
	})
}

func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
}
