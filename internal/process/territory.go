package process

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// tellingDescriptors are a process's output, and the mark that it may have inherited.
// Any other open file could be one that an editor or an indexer is reading.
var tellingDescriptors = []string{"1", "2", strconv.Itoa(familyDescriptor)}

// leftovers describes the processes that a program leaves behind.
type leftovers struct {
	lineage   *lineage
	territory string
	// byHome also takes those whose HOME lies in the territory, where the system shows that.
	byHome bool
	// mayPredateUs is for those of an earlier run, which can be older than this process.
	mayPredateUs bool
}

// KillWithin ends the processes that belong to a territory, and any that they start meanwhile.
func KillWithin(territory string) {
	leftovers{lineage: newLineage(0), territory: territory, byHome: true, mayPredateUs: true}.kill()
}

func (l leftovers) kill() {
	const maxRounds = 100
	for range maxRounds {
		found := l.findIn(listProcesses())
		if len(found) == 0 {
			return
		}
		for _, e := range found {
			if running, err := os.FindProcess(e.pid); err == nil {
				_ = running.Kill()
				_ = running.Release()
			}
		}
		time.Sleep(time.Millisecond)
	}
}

func (l leftovers) findIn(all listing) listing {
	found := l.lineage.update(all)
	ourLine := all.withAncestors(os.Getpid())
	if l.territory == "" || len(ourLine) == 0 {
		return found
	}
	self := ourLine[0]
	suspects := all.only(func(e entry) bool {
		return !ourLine.has(e.pid) && (l.mayPredateUs || e.started >= self.started)
	})
	places := placesOf(suspects.only(func(e entry) bool { return all.isStray(e, ourLine) }))
	inTerritory := matcherOf(l.territory)
	inside := suspects.only(func(e entry) bool {
		if slices.ContainsFunc(places[e.pid], inTerritory) {
			return !environmentOf(e.pid).isForeignTo(l.territory)
		}
		return l.byHome && environmentOf(e.pid).pointsInto("HOME", l.territory)
	})
	return all.withDescendants(slices.Concat(found, inside))
}

// environment holds the NAME=value pairs that a process started with. It is empty where the system hides them.
type environment []string

func (e environment) pointsInto(variable, territory string) bool {
	return e.hasPrefix(variable + "=" + territory + "/")
}

// isForeignTo reports whether the process was started by someone else, as an editor that detaches itself is.
// Whatever we start has its home folder or its temporary folder in the territory.
func (e environment) isForeignTo(territory string) bool {
	return e.hasPrefix("HOME=") && !e.pointsInto("HOME", territory) && !e.pointsInto("TMPDIR", territory)
}

func (e environment) hasPrefix(prefix string) bool {
	return slices.ContainsFunc(e, func(pair string) bool { return strings.HasPrefix(pair, prefix) })
}

// isStray rules out what a person may have in the folder. Their shell or editor has a terminal, or the parent
// that started it. Their tmux has neither, but there are terminals under it.
func (l listing) isStray(e entry, ourLine listing) bool {
	if e.session == ourLine[0].session || !l.isOrphan(e, ourLine) {
		return false
	}
	return !slices.ContainsFunc(l.withDescendants(listing{e}), func(e entry) bool { return e.hasTerminal })
}

// isOrphan reports whether a process seems to have lost its parent. It then goes to the first process,
// or on Linux to one of our line that asked for orphans. It shares a session with neither.
func (l listing) isOrphan(e entry, ourLine listing) bool {
	parent, _ := l.find(e.parent)
	return (e.parent == 1 || ourLine.has(e.parent)) && e.session != parent.session
}

// matcherOf gives a test for the paths in a folder, as the system reports them.
// On macOS the temporary folder is behind a link, and may have been typed in another case.
func matcherOf(folder string) func(path string) bool {
	if target, err := filepath.EvalSymlinks(folder); err == nil {
		folder = target
	}
	prefix := strings.ToLower(folder) + "/"
	return func(path string) bool { return strings.HasPrefix(strings.ToLower(path), prefix) }
}

// openMark opens an empty file in a territory, for descendants to inherit.
func openMark(territory string) (*os.File, error) {
	return os.OpenFile(filepath.Join(territory, ".mark"), os.O_RDONLY|os.O_CREATE, 0o600)
}
