// Package snapshot records what a live vault holds, and keeps a copy of its files.
// It never writes to the vault, and does not judge what changed.
//
// A file is read again only if its size, times or inode moved. Unlike the others, the change time cannot be set back.
package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vaultgate/migrate/canary/internal/history"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Digest identifies a file's bytes. The zero Digest means that they are unknown.
type Digest [sha256.Size]byte

func (d Digest) String() string {
	if d == (Digest{}) {
		return ""
	}
	return hex.EncodeToString(d[:])
}

// File is one path of a vault.
type File struct {
	Path   string
	Kind   tree.Kind
	Target string
	Digest Digest
	Stamp  Stamp
	// Mode holds the permissions. It is 0 in a snapshot that an earlier release took.
	Mode fs.FileMode
	// Kept means that the store has a copy.
	Kept bool
	// Offloaded means that iCloud has taken the bytes off this disk.
	Offloaded bool
}

// Stamp changes whenever a file does. One with no Changed time proves nothing.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// Snapshot is a vault at one moment. It is stored with gob, which goes by the names of these types' fields.
type Snapshot struct {
	Version int
	Taken   time.Time
	// Files and Folders are in path order. Folders is nil in a snapshot that an earlier release took.
	Files, Folders []File
	// Unreadable lists the files and folders that were closed to us, and so are in neither list.
	Unreadable []string
	// HasRepository and RepositoryMade tell the vault's git repository from another.
	HasRepository  bool
	RepositoryMade int64
	// HasTips is false if git could not list the branches and tags, and in a snapshot that an earlier release took.
	HasTips bool
	Tips    history.Tips
}

// Repository says which git repository the vault had.
func (s *Snapshot) Repository() history.Identity {
	return history.Identity{Exists: s.HasRepository, Made: s.RepositoryMade}
}

// Sees reports whether the snapshot can say what stood at a path.
func (s *Snapshot) Sees(name string) bool {
	return !slices.ContainsFunc(s.Unreadable, func(closed string) bool { return glob.Under(name, closed) })
}

func search(files []File, name string) (int, bool) {
	return slices.BinarySearchFunc(files, name, func(f File, p string) int { return strings.Compare(f.Path, p) })
}

func find(files []File, name string) File {
	if i, found := search(files, name); found {
		return files[i]
	}
	return File{Path: name}
}

// Find returns the file at a path, which is Absent if there is none.
func (s *Snapshot) Find(name string) File { return find(s.Files, name) }

// FindFolder is Find among the folders.
func (s *Snapshot) FindFolder(name string) File { return find(s.Folders, name) }

// HasFolder reports whether any file lies below a path.
func (s *Snapshot) HasFolder(name string) bool {
	i, _ := search(s.Files, name+"/")
	return i < len(s.Files) && strings.HasPrefix(s.Files[i].Path, name+"/")
}
