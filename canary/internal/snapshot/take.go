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
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/canary/internal/history"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// LargestAttachment is the size of the largest file, other than a note, of which a copy is kept.
const LargestAttachment = 32 << 20

// IsKept reports whether a snapshot keeps a copy of such a file.
func IsKept(name string, size int64) bool {
	return !tree.IsLitter(name) && (size <= LargestAttachment || note.IsNote(name))
}

// Listing is a vault's entries, less git's own and what is closed to us.
type Listing struct {
	Entries    tree.Tree
	Unreadable []string
}

// List reads no file.
func List(vault string) (Listing, error) {
	entries, closed, err := tree.ReadAround(tree.Dir(vault))
	inGit := func(name string) bool { return glob.Under(name, tree.GitFolder) }
	maps.DeleteFunc(entries, func(name string, _ tree.Entry) bool { return inGit(name) })
	return Listing{Entries: entries, Unreadable: slices.DeleteFunc(closed, inGit)}, err
}

// Take records a vault and keeps what is new in it. It returns the entries that it recorded too.
func (s Store) Take(vault string, previous *Snapshot) (*Snapshot, tree.Tree, error) {
	taken := time.Now()
	listing, err := List(vault)
	if err != nil {
		return nil, nil, err
	}
	if err := s.prepare(); err != nil {
		return nil, nil, err
	}
	files := listFiles(listing.Entries)
	e := &examiner{store: s, listing: listing.Entries, previous: previous, taken: taken, unreadable: listing.Unreadable}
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
			delete(listing.Entries, file.Path)
		} else {
			present = append(present, file)
		}
	}
	slices.Sort(e.unreadable)
	folders := listFolders(listing.Entries)
	now := &Snapshot{Version: version, Taken: taken, Files: present, Folders: folders, Unreadable: e.unreadable}
	repository := history.Identify(vault)
	now.HasRepository = repository.Exists
	now.RepositoryMade = repository.Made
	if repository.Exists {
		now.Tips, err = history.ReadTips(vault)
		now.HasTips = err == nil
	}
	return now, listing.Entries, nil
}

// listFolders starts with the vault's own, so that the list is never empty.
func listFolders(listing tree.Tree) []File {
	folders := []File{{Path: ".", Kind: tree.Folder}}
	for name, entry := range listing {
		if entry.Kind != tree.Folder {
			continue
		}
		if info, err := os.Lstat(entry.DiskPath()); err == nil { // A sync tool may have removed it since.
			folders = append(folders, File{Path: name, Kind: tree.Folder, Mode: info.Mode().Perm()})
		}
	}
	slices.SortFunc(folders, byPath)
	return folders
}

func byPath(a, b File) int { return strings.Compare(a.Path, b.Path) }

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
	slices.SortFunc(files, byPath)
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

	guard      sync.Mutex
	unreadable []string
}

func (e *examiner) examineAll(files []File) error {
	for i := range files {
		err := e.examine(&files[i])
		switch {
		case errors.Is(err, fs.ErrNotExist): // A sync tool has removed it since the listing.
			files[i].Kind = tree.Absent
		case errors.Is(err, fs.ErrPermission):
			files[i].Kind = tree.Absent
			e.guard.Lock()
			e.unreadable = append(e.unreadable, files[i].Path)
			e.guard.Unlock()
		case err != nil:
			return err
		}
	}
	return nil
}

func (e *examiner) examine(file *File) error {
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
		file.Mode = info.Mode().Perm()
	}
	untouched := file.Stamp.Changed != 0 && file.Stamp == was.Stamp && !was.Offloaded
	if file.Stamp.isWithinATickOf(e.taken) {
		file.Stamp.Changed = 0
	}
	wanted := IsKept(file.Path, file.Stamp.Size)
	var err error
	switch {
	case file.Offloaded || untouched && (was.Kept || !wanted):
		file.Digest = was.Digest
		file.Kept = was.Kept
	case wanted:
		file.Digest, err = e.store.Add(entry, file.Stamp.Size)
		file.Kept = true
	default:
		file.Digest, err = entry.Sum()
	}
	return err
}

// isWithinATickOf reports whether a second write at that time could leave the same stamp. A disk's clock is coarse.
func (s Stamp) isWithinATickOf(at time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 { // This disk seems to keep whole seconds.
		tick = 2 * time.Second
	}
	return s.Changed > at.Add(-tick).UnixNano()
}

// Measure gives a file's size without reading it. For one that iCloud has offloaded, it gives the real name too.
func Measure(name string, entry tree.Entry) (size int64, realName string, offloaded bool) {
	if original, isPlaceholder := originalOf(name); isPlaceholder {
		return 0, original, true
	}
	info, err := os.Lstat(entry.DiskPath())
	if err != nil {
		return 0, name, false // Taking the snapshot will say what is wrong with it.
	}
	stamp, offloaded := stampOf(info)
	return stamp.Size, name, offloaded
}

// Describe reads one entry of a listing, and keeps no copy.
func Describe(entry tree.Entry) (File, error) {
	file := File{Kind: entry.Kind, Target: entry.Target}
	if entry.Kind != tree.File {
		return file, nil
	}
	info, err := os.Lstat(entry.DiskPath())
	if err != nil {
		return file, err
	}
	file.Mode = info.Mode().Perm()
	file.Digest, err = entry.Sum()
	return file, err
}
