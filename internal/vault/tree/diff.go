package tree

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Change is a path whose entry differs between two trees.
type Change struct {
	Path          string
	Before, After Entry
}

// Existed reports whether something other than a folder stood there before.
func (c Change) Existed() bool { return c.Before.Kind != Absent && c.Before.Kind != Folder }

// Exists reports whether something other than a folder stands there now.
func (c Change) Exists() bool { return c.After.Kind != Absent && c.After.Kind != Folder }

// IsWrite reports whether the change counts: a folder alone, or litter, does not.
func (c Change) IsWrite() bool { return (c.Existed() || c.Exists()) && !IsLitter(c.Path) }

// Diff lists every difference in path order, folders and litter included.
func Diff(before, after Tree) ([]Change, error) {
	// In path order, one folder's files are read together, which is kinder to every cache.
	names := slices.AppendSeq(make([]string, 0, len(before)), maps.Keys(before))
	slices.Sort(names)
	var changes []Change
	var adding sync.Mutex
	var next, kept atomic.Int64
	var group errgroup.Group
	for range min(runtime.GOMAXPROCS(0), 1+len(names)/batchSize) {
		group.Go(func() error {
			for {
				start := min(int(next.Add(batchSize))-batchSize, len(names))
				found, stillThere, err := diffBatch(before, after, names[start:min(start+batchSize, len(names))])
				kept.Add(stillThere)
				adding.Lock()
				changes = append(changes, found...)
				adding.Unlock()
				if err != nil || start == len(names) {
					return err
				}
			}
		})
	}
	err := group.Wait()
	if int(kept.Load()) < len(after) {
		for name, now := range after {
			if now.Kind != Absent && before[name].Kind == Absent {
				changes = append(changes, Change{Path: name, After: now})
			}
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

const batchSize = 256

func diffBatch(before, after Tree, names []string) (changes []Change, stillThere int64, err error) {
	var c comparer
	defer c.close()
	for _, name := range names {
		was, now := before[name], after[name]
		if was.Kind == Absent {
			continue
		}
		if now.Kind != Absent {
			stillThere++
		}
		same := was.Kind == now.Kind && was.Target == now.Target
		if same && was.Kind == File && !was.sameFile(now) {
			prefix, longer, err := c.compare(was, now)
			if err != nil {
				return nil, 0, err
			}
			same = prefix && !longer
		}
		if !same {
			changes = append(changes, Change{name, was, now})
		}
	}
	return changes, stillThere, nil
}

// sameFile reports whether both entries are the very same file on disk.
func (e Entry) sameFile(other Entry) bool {
	dir, onDisk := e.source.(Dir)
	otherDir, _ := other.source.(Dir)
	return onDisk && dir == otherDir && e.name == other.name
}

// Same reports whether two entries are regular files with the same bytes.
func Same(a, b Entry) (bool, error) {
	var c comparer
	defer c.close()
	prefix, longer, err := c.compare(a, b)
	return prefix && !longer, err
}

// Extends reports whether after is a regular file that starts with all the bytes of before.
func Extends(before, after Entry) (bool, error) {
	var c comparer
	defer c.close()
	prefix, _, err := c.compare(before, after)
	return prefix, err
}

const blockSize = 64 << 10

var blocks = sync.Pool{New: func() any { return new([2][blockSize]byte) }}

// comparer reads pairs of files.
type comparer struct{ first, second opener }

func (c *comparer) close() {
	c.first.close()
	c.second.close()
}

func (c *comparer) compare(a, b Entry) (prefix, longer bool, err error) {
	if a.Kind != File || b.Kind != File {
		return false, false, nil
	}
	first, err := a.stream(&c.first)
	if err != nil {
		return false, false, err
	}
	defer first.Close()
	second, err := b.stream(&c.second)
	if err != nil {
		return false, false, err
	}
	defer second.Close()
	block := blocks.Get().(*[2][blockSize]byte)
	defer blocks.Put(block)
	for {
		// A regular file's read falls short only at its end. Two that do so alike need no further read to confirm it.
		n, errX := first.Read(block[0][:])
		m, errY := second.Read(block[1][:])
		x, y := block[0][:n], block[1][:m]
		if n != m || errX != nil || errY != nil {
			x, errX = fill(first, x, errX)
			y, errY = fill(second, y, errY)
		}
		if err := errors.Join(errX, errY); err != nil || !bytes.HasPrefix(y, x) {
			return false, false, err
		}
		if len(x) < blockSize {
			return true, len(y) > len(x), nil
		}
	}
}

// fill goes on from a first read until its block is full or the file ends.
func fill(from io.Reader, block []byte, err error) ([]byte, error) {
	n := 0
	if err == nil {
		n, err = io.ReadFull(from, block[len(block):blockSize])
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return block[:len(block)+n], err
}

// IsLitter reports whether a file is one that desktops, editors and interpreters leave on their own.
func IsLitter(name string) bool {
	folder, base := path.Split(strings.ToLower(name))
	switch base {
	case ".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory", ".localized", "icon\r":
		return true
	}
	switch path.Base(folder) {
	case "__pycache__":
		return strings.Contains(base, ".pyc") || strings.HasSuffix(base, ".pyo")
	case ".obsidian":
		return base == "workspace" || base == "workspace.json" || base == "workspace-mobile.json" || base == "workspaces.json"
	}
	swap := strings.HasPrefix(base, ".") && slices.Contains([]string{".swp", ".swo", ".swx", ".swpx"}, path.Ext(base))
	return swap || strings.HasPrefix(base, "._") || strings.HasPrefix(base, ".#")
}
