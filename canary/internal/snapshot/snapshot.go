// Package snapshot records what a live vault holds, and keeps copies of chosen files.
// It never writes to the vault, and does not judge what changed.
//
// A file is read again only if its size, times or inode moved. Unlike the others, the change time cannot be set back.
package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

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

// File is one path of a vault, other than a folder.
type File struct {
	Path   string
	Kind   tree.Kind
	Target string
	Digest Digest
	Stamp  Stamp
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
	// Files are in path order.
	Files []File
}

func (s *Snapshot) search(name string) (int, bool) {
	return slices.BinarySearchFunc(s.Files, name, func(f File, p string) int { return strings.Compare(f.Path, p) })
}

// Find returns the file at a path, which is Absent if there is none.
func (s *Snapshot) Find(name string) File {
	if i, found := s.search(name); found {
		return s.Files[i]
	}
	return File{Path: name}
}

// HasFolder reports whether any file lies below a path.
func (s *Snapshot) HasFolder(name string) bool {
	i, _ := s.search(name + "/")
	return i < len(s.Files) && strings.HasPrefix(s.Files[i].Path, name+"/")
}
