package snapshot

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// KeepFunc chooses the files to copy. Changed means that the bytes are not those of the previous snapshot.
type KeepFunc func(name string, changed bool) bool

// Take records a vault, and returns its listing too.
func (s Store) Take(vault string, previous *Snapshot, keep KeepFunc) (*Snapshot, tree.Tree, error) {
	taken := time.Now()
	listing, err := tree.Read(tree.Dir(vault))
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(listing, func(name string, _ tree.Entry) bool { return glob.Under(name, ".git") })
	files := listFiles(listing)

	e := examiner{store: s, listing: listing, previous: previous, taken: taken, keep: keep}
	var group errgroup.Group
	for share := range slices.Chunk(files, len(files)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error { return e.examineAll(share) })
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}

	present := files[:0]
	for _, file := range files {
		if file.Kind == tree.Absent {
			delete(listing, file.Path)
		} else {
			present = append(present, file)
		}
	}
	return &Snapshot{Version: version, Taken: taken, Files: present}, listing, nil
}

// listFiles gives all but the folders, in path order.
// It takes iCloud's placeholders out of the listing, and gives the files that they stand for.
func listFiles(listing tree.Tree) []File {
	files := make([]File, 0, len(listing))
	for name, entry := range listing {
		original, isPlaceholder := originalOf(name)
		switch {
		case isPlaceholder:
			delete(listing, name)
			if listing[original].Kind == tree.Absent {
				files = append(files, File{Path: original, Kind: tree.File, Offloaded: true})
			}
		case entry.Kind != tree.Folder:
			files = append(files, File{Path: name, Kind: entry.Kind, Target: entry.Target})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// Placeholder names the stub that iCloud leaves in an offloaded file's place.
func Placeholder(name string) string { return path.Join(path.Dir(name), "."+path.Base(name)+".icloud") }

// originalOf is the reverse of [Placeholder].
func originalOf(name string) (original string, isPlaceholder bool) {
	folder, base := path.Split(name)
	base, hasSuffix := strings.CutSuffix(base, ".icloud")
	base, isHidden := strings.CutPrefix(base, ".")
	if !hasSuffix || !isHidden || base == "" {
		return "", false
	}
	return folder + base, true
}

// examiner fills in the stamps and digests of a snapshot's files, and keeps the copies.
type examiner struct {
	store    Store
	listing  tree.Tree
	previous *Snapshot
	taken    time.Time
	keep     KeepFunc
}

func (e examiner) examineAll(files []File) error {
	for i := range files {
		err := e.examine(&files[i])
		if errors.Is(err, fs.ErrNotExist) { // A sync tool has removed it since the listing.
			files[i].Kind = tree.Absent
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (e examiner) examine(file *File) error {
	if file.Kind != tree.File {
		return nil
	}
	entry := e.listing[file.Path]
	was := e.previous.Find(file.Path)
	if !file.Offloaded {
		info, err := os.Lstat(entry.DiskPath())
		if err != nil {
			return err
		}
		file.Stamp, file.Offloaded = stampOf(info)
	}

	file.Digest = was.Digest
	untouched := file.Stamp.Changed != 0 && file.Stamp == was.Stamp && !was.Offloaded
	if !file.Offloaded && !untouched {
		sum, err := entry.Sum()
		if err != nil {
			return err
		}
		file.Digest = sum
	}
	changed := file.Digest != was.Digest
	file.Kept = was.Kept && !changed
	if file.Stamp.isWithinATickOf(e.taken) {
		file.Stamp.Changed = 0
	}

	if file.Kept || file.Offloaded || file.Stamp.Size > tree.MaxText || !e.keep(file.Path, changed) {
		return nil
	}
	digest, err := e.store.add(entry)
	if err != nil {
		return err
	}
	file.Digest = digest
	file.Kept = true
	return nil
}

// isWithinATickOf reports whether a second write at that time could leave the same stamp. A disk's clock is coarse.
func (s Stamp) isWithinATickOf(at time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 { // This disk seems to keep whole seconds.
		tick = 2 * time.Second
	}
	return s.Changed > at.Add(-tick).UnixNano()
}
