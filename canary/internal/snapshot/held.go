package snapshot

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// heldDir has the snapshots that outlast the next Save, each in a folder that is named for its hash.
const heldDir = "held"

func (s Store) held(hash string) Store { return Store(filepath.Join(string(s), heldDir, hash)) }

// Hold sets the stored snapshot, which has that hash, aside. Sessions can overlap, and each is graded from its own.
func (s Store) Hold(hash string) error {
	if err := os.MkdirAll(string(s.held(hash)), 0o700); err != nil {
		return err
	}
	return copySnapshot(s, s.held(hash))
}

// Recall makes a snapshot that is held the stored one again.
func (s Store) Recall(hash string) error { return copySnapshot(s.held(hash), s) }

// copySnapshot links where the disk can. That is safe, since Save never writes to a file that is there.
func copySnapshot(from, to Store) error {
	link := filepath.Join(string(to), partialPrefix+"link")
	defer os.Remove(link) // A rename leaves it if both names are the same file's.
	if os.Link(from.path(), link) == nil {
		return os.Rename(link, to.path())
	}
	data, err := os.ReadFile(from.path())
	if err != nil {
		return err
	}
	return textfile.Replace(to.path(), bytes.NewReader(data))
}

// Held lists the hashes of the snapshots that are held.
func (s Store) Held() []string {
	items, _ := os.ReadDir(filepath.Join(string(s), heldDir)) // There may be none yet.
	var hashes []string
	for _, item := range items {
		hashes = append(hashes, item.Name())
	}
	return hashes
}

// HoldOnly lets go of every other snapshot that is held, and of the copies that only those or the superseded ones had.
func (s Store) HoldOnly(hashes []string, wanted map[string]bool, superseded ...*Snapshot) {
	stored, _ := s.Load()
	for _, hash := range s.Held() {
		held, _ := s.held(hash).Load()
		differing := &Snapshot{}
		for _, file := range held.Files {
			if stored.Find(file.Path).Digest != file.Digest {
				differing.Files = append(differing.Files, file)
			}
		}
		if !slices.Contains(hashes, hash) {
			_ = os.RemoveAll(string(s.held(hash))) // One that stays only takes up room.
			superseded = append(superseded, differing)
			continue
		}
		for _, file := range differing.Files {
			wanted[file.Digest.String()] = true
		}
	}
	for _, earlier := range superseded {
		s.Release(earlier, stored, wanted)
	}
}

// Rewind makes the best of a snapshot that should have been taken at an earlier time. A file that has changed since,
// or is gone, is taken to have been as the previous snapshot has it, unless it is known to have gone before then.
func (s *Snapshot) Rewind(to time.Time, previous *Snapshot, knownGone map[string]bool) {
	if len(previous.Files) == 0 {
		return
	}
	var files []File
	for _, is := range s.Files {
		changed := is.Stamp.Changed == 0 || is.Stamp.Changed >= to.Add(-diskTick).UnixNano()
		if is.Kind == tree.File && !is.Offloaded && changed {
			is = previous.Find(is.Path)
		}
		if is.Kind != tree.Absent {
			files = append(files, is)
		}
	}
	for _, was := range previous.Files {
		if s.Find(was.Path).Kind == tree.Absent && !knownGone[was.Path] {
			files = append(files, was)
		}
	}
	slices.SortFunc(files, byPath)
	s.Files = files
	s.Taken = to
}

// diskTick is how far the time on a file can lag behind the clock.
const diskTick = 10 * time.Millisecond
