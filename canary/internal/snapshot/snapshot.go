// Package snapshot records what a live vault holds, and keeps copies of chosen
// files, without writing to the vault. A file is read again only if its size,
// times or inode moved; unlike the others, the change time cannot be set back.
package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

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
	// Kept means that the store has a copy, and Offloaded that iCloud has taken the bytes off this disk.
	Kept, Offloaded bool
}

// Stamp changes whenever a file does. One with no Changed time proves nothing.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

// Snapshot is a vault at one moment.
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

// Take records a vault, and returns its listing too. Keep chooses the files to copy, given what is known of each and whether that is new.
func (s Store) Take(vault string, previous *Snapshot, keep func(name string, changed bool) bool) (*Snapshot, tree.Tree, error) {
	now := &Snapshot{Version: version, Taken: time.Now()}
	files, err := tree.Read(tree.Dir(vault))
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(files, func(name string, _ tree.Entry) bool { return name == ".git" || strings.HasPrefix(name, ".git/") })
	now.Files = make([]File, 0, len(files))
	for name, entry := range files {
		if original, isPlaceholder := placeholderFor(name); isPlaceholder {
			if delete(files, name); files[original].Kind == tree.Absent {
				now.Files = append(now.Files, File{Path: original, Kind: tree.File, Offloaded: true})
			}
		} else if entry.Kind != tree.Folder {
			now.Files = append(now.Files, File{Path: name, Kind: entry.Kind, Target: entry.Target})
		}
	}
	slices.SortFunc(now.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })

	var group errgroup.Group
	for share := range slices.Chunk(now.Files, len(now.Files)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error {
			for i := range share {
				err := s.examine(&share[i], files[share[i].Path], previous.Find(share[i].Path), now.Taken, keep)
				if errors.Is(err, fs.ErrNotExist) { // A sync tool was quicker.
					share[i].Kind = tree.Absent
				} else if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = group.Wait()
	now.Files = slices.DeleteFunc(now.Files, func(f File) bool {
		if f.Kind == tree.Absent {
			delete(files, f.Path)
		}
		return f.Kind == tree.Absent
	})
	return now, files, err
}

// placeholderFor recognises the stub that iCloud leaves in an offloaded file's place.
func placeholderFor(name string) (string, bool) {
	folder, base := path.Split(name)
	original, isStub := strings.CutSuffix(base, ".icloud")
	original, hidden := strings.CutPrefix(original, ".")
	if !isStub || !hidden || original == "" {
		return "", false
	}
	return folder + original, true
}

func (s Store) examine(file *File, entry tree.Entry, was File, taken time.Time, keep func(string, bool) bool) error {
	if file.Kind != tree.File {
		return nil
	}
	if !file.Offloaded {
		info, err := os.Lstat(entry.DiskPath())
		if err != nil {
			return err
		}
		file.Stamp, file.Offloaded = stampOf(info)
	}
	if file.Offloaded || file.Stamp.Changed != 0 && file.Stamp == was.Stamp && !was.Offloaded {
		file.Digest, file.Kept = was.Digest, was.Kept
	} else {
		sum, err := entry.Sum()
		if err != nil {
			return err
		}
		file.Digest, file.Kept = sum, was.Kept && was.Digest == sum
	}
	// A second write within one tick of the disk's clock would leave the same stamp.
	tick := 50 * time.Millisecond
	if file.Stamp.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	if file.Stamp.Changed > taken.Add(-tick).UnixNano() {
		file.Stamp.Changed = 0
	}
	if file.Kept || file.Offloaded || file.Stamp.Size > tree.MaxText || !keep(file.Path, file.Digest != was.Digest) {
		return nil
	}
	var err error
	file.Digest, err = s.keep(entry)
	file.Kept = err == nil
	return err
}

// keep copies a file into the store, under the digest of the bytes that were really copied.
func (s Store) keep(entry tree.Entry) (Digest, error) {
	partial, err := os.CreateTemp(string(s), partialPrefix)
	if err != nil {
		return Digest{}, errors.New(err.Error()) // It is not the vault's file that is missing.
	}
	hash := sha256.New()
	_, err = entry.WriteTo(io.MultiWriter(partial, hash))
	digest := Digest(hash.Sum(nil))
	target := s.Copy(digest.String()).DiskPath()
	if err = errors.Join(err, partial.Close(), os.MkdirAll(filepath.Dir(target), 0o700)); err == nil {
		err = os.Rename(partial.Name(), target)
	}
	if err != nil {
		_ = os.Remove(partial.Name())
	}
	return digest, err
}
