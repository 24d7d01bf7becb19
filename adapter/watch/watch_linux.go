package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"

	"github.com/vaultgate/migrate/schemas"
)

const (
	maxEvents = 100_000
	// One read of a file raises several events within this time.
	sameRead   = 50 * time.Millisecond
	folderMask = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MODIFY | unix.IN_MOVE | unix.IN_ONLYDIR | unix.IN_EXCL_UNLINK
)

// Watcher follows one folder through inotify. It starts paused.
type Watcher struct {
	Record
	root    string
	focus   Focus
	fd      int
	queue   *os.File
	buffer  []byte
	stopped chan struct{}
	folders map[int32]string
	files   map[int32]string
	// present lets a folder's move be told as the moves of its files.
	present map[string]bool
	leaving map[uint32]departure
}

// departure is the first half of a move, which stands as a removal until the second half comes.
type departure struct {
	path       string
	start, end int
}

// New watches everything under root.
func New(root string, focus Focus) (*Watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("starting inotify: %w; raise fs.inotify.max_user_instances", err)
	}
	w := &Watcher{
		root: root, focus: focus, fd: fd, queue: os.NewFile(uintptr(fd), "inotify"), buffer: make([]byte, 64<<10),
		folders: map[int32]string{}, files: map[int32]string{}, present: map[string]bool{}, leaving: map[uint32]departure{},
	}
	w.addFolder(".", true)
	return w, nil
}

// Resume forgets what happened during the pause, and starts to record.
func (w *Watcher) Resume() {
	w.drain(func([]byte) {})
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
				w.gap("reading kernel events failed: " + err.Error())
			}
			return
		}
		use(w.buffer[:n])
	}
}

func (w *Watcher) gap(reason string) {
	if !slices.Contains(w.Gaps, reason) {
		w.Gaps = append(w.Gaps, reason)
	}
}

func (w *Watcher) add(name string, mask uint32, into map[int32]string) {
	id, err := unix.InotifyAddWatch(w.fd, path.Join(w.root, name), mask|unix.IN_DONT_FOLLOW)
	switch {
	case err == nil:
		into[int32(id)] = name
	case errors.Is(err, unix.ENOSPC):
		w.gap("the kernel ran out of watches; raise fs.inotify.max_user_watches")
	case !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR):
		w.gap("a path could not be watched: " + err.Error())
	}
}

// addFolder watches first and lists afterwards, so that no file that stays falls between the two.
func (w *Watcher) addFolder(folder string, initial bool) {
	w.add(folder, folderMask, w.folders)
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
	if mask != 0 && item.Type().IsRegular() {
		w.add(name, mask, w.files)
	}
}

func (w *Watcher) parse(data []byte) {
	for len(data) >= unix.SizeofInotifyEvent {
		field := func(i int) uint32 { return binary.NativeEndian.Uint32(data[4*i:]) }
		id, mask, cookie, end := int32(field(0)), field(1), field(2), unix.SizeofInotifyEvent+int(field(3))
		name := string(bytes.TrimRight(data[unix.SizeofInotifyEvent:end], "\x00"))
		data = data[end:]
		if mask&unix.IN_Q_OVERFLOW != 0 {
			w.gap("the kernel's event queue overflowed")
		} else if file, watched := w.files[id]; watched {
			w.onFile(file, mask)
		} else if folder, watched := w.folders[id]; watched && name != "" {
			w.inFolder(path.Join(folder, name), mask, cookie)
		}
	}
}

func (w *Watcher) onFile(name string, mask uint32) {
	switch {
	case mask&unix.IN_MODIFY != 0:
		w.record(schemas.FileWritten, name)
	case mask&unix.IN_OPEN != 0:
		w.record(schemas.ToolOpened, name)
	case mask&(unix.IN_ACCESS|unix.IN_CLOSE) == 0:
	case w.focus.Reads(name):
		w.record(schemas.FileRead, name)
	default:
		w.record(schemas.ToolClosed, name)
	}
}

func (w *Watcher) inFolder(name string, mask, cookie uint32) {
	isFolder := mask&unix.IN_ISDIR != 0
	from, paired := w.leaving[cookie]
	switch {
	case mask&unix.IN_MOVED_FROM != 0:
		w.depart(name, cookie, isFolder)
	case mask&unix.IN_MOVED_TO != 0 && paired:
		delete(w.leaving, cookie)
		w.arrive(from, name, isFolder)
	case mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 && isFolder:
		w.record(schemas.FolderMade, name)
		w.addFolder(name, false)
	case mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0:
		w.present[name] = true
		w.record(schemas.FileCreated, name)
	case isFolder:
	case mask&unix.IN_DELETE != 0:
		delete(w.present, name)
		w.record(schemas.FileRemoved, name)
	case mask&unix.IN_MODIFY != 0:
		w.record(schemas.FileWritten, name)
	}
}

func (w *Watcher) depart(name string, cookie uint32, isFolder bool) {
	gone := []string{name}
	if isFolder {
		gone = slices.DeleteFunc(slices.Sorted(maps.Keys(w.present)), func(file string) bool { return !strings.HasPrefix(file, name+"/") })
	}
	start := len(w.Events)
	for _, file := range gone {
		delete(w.present, file)
		w.record(schemas.FileRemoved, file)
	}
	w.leaving[cookie] = departure{name, start, len(w.Events)}
}

func (w *Watcher) arrive(from departure, name string, isFolder bool) {
	for i := from.start; i < from.end; i++ {
		event := &w.Events[i]
		event.Op, event.To = schemas.FileMoved, composed(name)+strings.TrimPrefix(event.Path, composed(from.path))
		w.present[event.To] = true
	}
	if !isFolder {
		return
	}
	watched := false
	for id, folder := range w.folders {
		if rest, inside := strings.CutPrefix(folder+"/", from.path+"/"); inside {
			w.folders[id], watched = path.Join(name, rest), watched || rest == ""
		}
	}
	if !watched { // It was made and moved before the watch reached it.
		w.record(schemas.FolderMade, name)
		w.addFolder(name, false)
	}
}

func (w *Watcher) record(op schemas.FileOp, name string) {
	event := schemas.FileEvent{Op: op, Path: composed(name), Time: time.Now().UTC()}
	if len(w.Events) > 0 {
		last := w.Events[len(w.Events)-1]
		repeats := last.Op == op || op == schemas.FileWritten && last.Op == schemas.FileCreated
		if last.Path == event.Path && repeats && (op != schemas.FileRead || event.Time.Sub(last.Time) < sameRead) {
			return
		}
	}
	if len(w.Events) == maxEvents {
		w.gap(fmt.Sprintf("more than the limit of %d file events", maxEvents))
		return
	}
	w.Events = append(w.Events, event)
}

func composed(name string) string { return norm.NFC.String(strings.ToValidUTF8(name, "\uFFFD")) }
