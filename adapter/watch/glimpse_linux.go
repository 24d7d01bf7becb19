package watch

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	largestGlimpse = 1 << 20
	allGlimpses    = 64 << 20
)

// glimpser reads files as their writes end. It works behind the writer, so it also has to find out when it came
// too late. For that it counts the bytes of the kernel's queue: an event's position says what it came before.
type glimpser struct {
	// taken is the position after all that was read from the queue, and position that of the event in hand.
	taken, position int
	// unfinished holds the files that were written since they were last read.
	unfinished map[string]bool
	latest     map[string]pendingGlimpse
	// watchedAs gives the name under which a file is watched itself, by its inode.
	watchedAs map[uint64]string
	// ownOpens holds the stretches of the queue in which a tool was open only because it was being read here.
	ownOpens map[string][]stretch
	size     int
}

type stretch struct{ start, end int }

// pendingGlimpse is Glimpses[index]. It may show a later write, if one turns up before the position readAt.
type pendingGlimpse struct{ index, readAt int }

func newGlimpser() glimpser {
	return glimpser{
		unfinished: map[string]bool{},
		latest:     map[string]pendingGlimpse{},
		watchedAs:  map[uint64]string{},
		ownOpens:   map[string][]stretch{},
	}
}

// followWrites takes in an event of a file in a watched folder.
func (w *Watcher) followWrites(name string, mask uint32) {
	if mask&(unix.IN_MODIFY|unix.IN_CREATE|unix.IN_MOVED_TO) != 0 {
		w.unfinished[name] = true
		if last, found := w.latest[name]; found && w.position < last.readAt {
			w.Glimpses[last.index].Missed = true
		}
	}
	if mask&(unix.IN_CLOSE_WRITE|unix.IN_MOVED_TO) != 0 && w.unfinished[name] {
		delete(w.unfinished, name)
		w.glimpse(name)
	}
}

func (w *Watcher) glimpse(name string) {
	if w.focus.Glimpses == nil || len(w.Glimpses) == maxEvents || !w.focus.Glimpses(composed(name)) {
		return
	}
	content, wasRead := w.readQuietly(name)
	w.size += len(content)
	w.latest[name] = pendingGlimpse{index: len(w.Glimpses), readAt: w.endOfQueue()}
	glimpse := Glimpse{Path: composed(name), Time: time.Now().UTC(), Content: content, Missed: !wasRead}
	w.Glimpses = append(w.Glimpses, glimpse)
}

// readQuietly reads a file in such a way that the agent is never taken to have read it.
func (w *Watcher) readQuietly(name string) (content []byte, wasRead bool) {
	root, err := os.OpenRoot(w.root) // No link that the agent makes can lead out of it.
	if err != nil {
		return nil, false
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || w.size > allGlimpses {
		return nil, false
	}
	if watched, isWatched := w.watchedAs[inodeOf(info)]; isWatched {
		if w.focus.Reads(watched) {
			return nil, false
		}
		start := w.endOfQueue()
		defer func() {
			w.ownOpens[watched] = append(w.ownOpens[watched], stretch{start: start, end: w.endOfQueue()})
		}()
	}
	file, err := root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0) // It may be a pipe by now.
	if err != nil {
		return nil, false
	}
	defer file.Close()
	content, err = io.ReadAll(io.LimitReader(file, largestGlimpse+1))
	return content, err == nil && len(content) <= largestGlimpse
}

// endOfQueue is the position that the kernel's next event will have.
func (w *Watcher) endOfQueue() int {
	waiting, _ := unix.IoctlGetInt(w.fd, unix.TIOCINQ) // It fails only once the watch is closed.
	return w.taken + waiting
}

func (w *Watcher) isOwnOpen(name string) bool {
	w.ownOpens[name] = slices.DeleteFunc(w.ownOpens[name], func(s stretch) bool { return s.end <= w.position })
	return len(w.ownOpens[name]) > 0 && w.ownOpens[name][0].start <= w.position
}

func inodeOf(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
