package process

import "slices"

// entry is one process of this machine.
type entry struct {
	pid, parent, session int
	// started tells it from a later process with the same pid. Only its order means anything.
	started     int64
	hasTerminal bool
}

// listing holds the processes that were running at one moment.
type listing []entry

func (l listing) find(pid int) (entry, bool) {
	i := slices.IndexFunc(l, func(e entry) bool { return e.pid == pid })
	if i < 0 {
		return entry{}, false
	}
	return l[i], true
}

func (l listing) has(pid int) bool {
	_, found := l.find(pid)
	return found
}

func (l listing) only(keep func(entry) bool) listing {
	return slices.DeleteFunc(slices.Clone(l), func(e entry) bool { return !keep(e) })
}

// withDescendants adds to some of the processes their children, and theirs.
func (l listing) withDescendants(some listing) listing {
	for {
		children := l.only(func(e entry) bool { return some.has(e.parent) && !some.has(e.pid) })
		if len(children) == 0 {
			return some
		}
		some = slices.Concat(some, children)
	}
}

// withAncestors gives a process, its parent, and so on.
func (l listing) withAncestors(pid int) listing {
	var line listing
	for {
		next, found := l.find(pid)
		if !found || line.has(pid) {
			return line
		}
		line = append(line, next)
		pid = next.parent
	}
}
