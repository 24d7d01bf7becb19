package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vaultgate/migrate/schemas"
)

const (
	maxEvents = 100_000
	// One read of a file raises several events within this time.
	sameRead   = 50 * time.Millisecond
	folderMask = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_MOVE |
		unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK
)

// Watcher follows one folder through inotify. It starts paused.
type Watcher struct {
	Record
	glimpser
	root    string
	focus   Focus
	fd      int
	queue   *os.File
	buffer  []byte
	stopped chan struct{}
	// folders and files give the path of each watch, by the kernel's number for it.
	folders map[int32]string
	files   map[int32]string
	// present lets a folder's move be told as the moves of its files.
	present map[string]bool
	// leaving holds the moves that lack their second half, by the kernel's cookie.
	leaving map[uint32]departure
}

// departure is the first half of a move, which stands as a removal until the second half comes.
type departure struct {
	path string
	// Events[start:end] are its removals.
	start, end int
}

// New watches everything under root.
func New(root string, focus Focus) (*Watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("starting inotify: %w; raise fs.inotify.max_user_instances", err)
	}
	w := &Watcher{
		glimpser: newGlimpser(),
		root:     root,
		focus:    focus,
		fd:       fd,
		queue:    os.NewFile(uintptr(fd), "inotify"),
		buffer:   make([]byte, 64<<10),
		folders:  map[int32]string{},
		files:    map[int32]string{},
		present:  map[string]bool{},
		leaving:  map[uint32]departure{},
	}
	w.addFolder(".", atStart)
	return w, nil
}

// Resume forgets what happened during the pause, and starts to record.
func (w *Watcher) Resume() {
	w.drain(func(data []byte) { w.taken += len(data) })
	_ = w.queue.SetReadDeadline(time.Time{})
	w.stopped = make(chan struct{})
	go func() {
		defer close(w.stopped)
		for {
			n, err := w.queue.Read(w.buffer)
			if err != nil {
				return
			}
			w.parse(w.buffer[:n])
		}
	}()
}

// Pause returns everything that happened up to now.
func (w *Watcher) Pause() Record {
	_ = w.queue.SetReadDeadline(time.Now())
	<-w.stopped
	w.drain(w.parse)
	return w.Record
}

// Close ends the watch in the background, since the kernel takes about 10 ms over it.
func (w *Watcher) Close() { go w.queue.Close() }

func (w *Watcher) drain(use func([]byte)) {
	for {
		n, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			if !errors.Is(err, unix.EAGAIN) {
				w.addGap("reading kernel events failed: " + err.Error())
			}
			return
		}
		use(w.buffer[:n])
	}
}

func (w *Watcher) addGap(reason string) {
	if !slices.Contains(w.Gaps, reason) {
		w.Gaps = append(w.Gaps, reason)
	}
}

func (w *Watcher) addWatch(name string, mask uint32, into map[int32]string) {
	id, err := unix.InotifyAddWatch(w.fd, path.Join(w.root, name), mask|unix.IN_DONT_FOLLOW)
	switch {
	case err == nil:
		into[int32(id)] = name
	case errors.Is(err, unix.ENOSPC):
		w.addGap("the kernel ran out of watches; raise fs.inotify.max_user_watches")
	case !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR):
		w.addGap("a path could not be watched: " + err.Error())
	}
}

// When a folder is added: what it holds at the start is no event.
const (
	atStart    = true
	duringTurn = false
)

// addFolder watches first and lists afterwards, so that no file that stays falls between the two.
func (w *Watcher) addFolder(folder string, initial bool) {
	w.addWatch(folder, folderMask, w.folders)
	items, _ := os.ReadDir(path.Join(w.root, folder)) // One that is gone already has its own event.
	for _, item := range items {
		name := path.Join(folder, item.Name())
		switch {
		case item.IsDir():
			if !initial {
				w.record(schemas.FolderMade, name)
			}
			w.addFolder(name, initial)
		case initial:
			w.present[name] = true
			w.addFile(name, item)
		default:
			w.present[name] = true
			w.record(schemas.FileFound, name)
			w.glimpse(name)
		}
	}
}

func (w *Watcher) addFile(name string, item fs.DirEntry) {
	var mask uint32
	if w.focus.Reads(name) {
		// Closing without writing also catches mmap, and opening to append is no read.
		mask |= unix.IN_ACCESS | unix.IN_CLOSE_NOWRITE
	} else if w.focus.Tools(name) {
		mask |= unix.IN_OPEN | unix.IN_CLOSE
	}
	if w.focus.Writes(name) {
		mask |= unix.IN_MODIFY
	}
	if mask == 0 || !item.Type().IsRegular() {
		return
	}
	w.addWatch(name, mask, w.files)
	if info, err := item.Info(); err == nil {
		w.watchedAs[inodeOf(info)] = name
	}
}
