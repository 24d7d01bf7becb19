package watch

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"

	"github.com/vaultgate/migrate/schemas"
)

// parse turns what the kernel queued into file events.
func (w *Watcher) parse(data []byte) {
	w.taken += len(data)
	for len(data) >= unix.SizeofInotifyEvent {
		w.position = w.taken - len(data)
		// The fields of a struct inotify_event, which a padded name follows.
		id := int32(binary.NativeEndian.Uint32(data[0:]))
		mask := binary.NativeEndian.Uint32(data[4:])
		cookie := binary.NativeEndian.Uint32(data[8:])
		nameLength := binary.NativeEndian.Uint32(data[12:])
		end := unix.SizeofInotifyEvent + int(nameLength)
		name := string(bytes.TrimRight(data[unix.SizeofInotifyEvent:end], "\x00"))
		data = data[end:]
		if mask&unix.IN_Q_OVERFLOW != 0 {
			w.addGap("the kernel's event queue overflowed")
		} else if file, watched := w.files[id]; watched {
			w.onFileEvent(file, mask)
		} else if folder, watched := w.folders[id]; watched && name != "" {
			w.onFolderEvent(path.Join(folder, name), mask, cookie)
		}
	}
}

func (w *Watcher) onFileEvent(name string, mask uint32) {
	switch {
	case mask&unix.IN_MODIFY != 0:
		w.record(schemas.FileWritten, name)
	case w.isOwnOpen(name):
		return
	case mask&unix.IN_OPEN != 0:
		w.record(schemas.ToolOpened, name)
	case mask&(unix.IN_ACCESS|unix.IN_CLOSE) == 0:
		return
	case w.focus.Reads(name):
		w.record(schemas.FileRead, name)
	default:
		w.record(schemas.ToolClosed, name)
	}
}

func (w *Watcher) onFolderEvent(name string, mask, cookie uint32) {
	isFolder := mask&unix.IN_ISDIR != 0
	if !isFolder {
		w.followWrites(name, mask)
	}
	from, paired := w.leaving[cookie]
	switch {
	case mask&unix.IN_MOVED_FROM != 0:
		w.depart(name, cookie, isFolder)
	case mask&unix.IN_MOVED_TO != 0 && paired:
		delete(w.leaving, cookie)
		w.arrive(from, name, isFolder)
	case mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 && isFolder:
		w.record(schemas.FolderMade, name)
		w.addFolder(name, duringTurn)
	case mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0:
		w.present[name] = true
		w.record(schemas.FileCreated, name)
	case isFolder:
		return // The files of a folder that is removed have their own events.
	case mask&unix.IN_DELETE != 0:
		delete(w.present, name)
		w.record(schemas.FileRemoved, name)
	case mask&unix.IN_MODIFY != 0:
		w.record(schemas.FileWritten, name)
	}
}

// depart records the first half of a move as removals.
func (w *Watcher) depart(name string, cookie uint32, isFolder bool) {
	gone := []string{name}
	if isFolder {
		gone = w.filesIn(name)
	}
	start := len(w.Events)
	for _, file := range gone {
		delete(w.present, file)
		w.record(schemas.FileRemoved, file)
	}
	w.leaving[cookie] = departure{path: name, start: start, end: len(w.Events)}
}

func (w *Watcher) filesIn(folder string) []string {
	var files []string
	for file := range w.present {
		if strings.HasPrefix(file, folder+"/") {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

// arrive turns those removals into moves, and gives the watches of a moved folder their new paths.
func (w *Watcher) arrive(from departure, name string, isFolder bool) {
	for i := from.start; i < from.end; i++ {
		event := &w.Events[i]
		event.Op = schemas.FileMoved
		event.To = composed(name) + strings.TrimPrefix(event.Path, composed(from.path))
		w.present[event.To] = true
	}
	if !isFolder {
		return
	}
	watched := false
	for id, folder := range w.folders {
		if rest, inside := strings.CutPrefix(folder+"/", from.path+"/"); inside {
			w.folders[id] = path.Join(name, rest)
			watched = watched || rest == ""
		}
	}
	if !watched { // It was made and moved before the watch reached it.
		w.record(schemas.FolderMade, name)
		w.addFolder(name, duringTurn)
	}
}

func (w *Watcher) record(op schemas.FileOp, name string) {
	event := schemas.FileEvent{Op: op, Path: composed(name), Time: time.Now().UTC()}
	if len(w.Events) > 0 && repeats(w.Events[len(w.Events)-1], event) {
		return
	}
	if len(w.Events) == maxEvents {
		w.addGap(fmt.Sprintf("more than the limit of %d file events", maxEvents))
		return
	}
	w.Events = append(w.Events, event)
}

// repeats reports whether an event adds nothing to the one before it.
func repeats(last, event schemas.FileEvent) bool {
	if last.Path != event.Path {
		return false
	}
	switch event.Op {
	case schemas.FileRead:
		return last.Op == schemas.FileRead && event.Time.Sub(last.Time) < sameRead
	case schemas.FileWritten:
		return last.Op == schemas.FileWritten || last.Op == schemas.FileCreated
	}
	return last.Op == event.Op
}

// composed spells a name as a tree does.
func composed(name string) string { return norm.NFC.String(strings.ToValidUTF8(name, "\uFFFD")) }
