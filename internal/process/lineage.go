package process

import (
	"math"
	"slices"
	"time"
)

// A process that is started, leaves its session and loses its parent between two samples is missed.
const sampleEvery = 200 * time.Millisecond

// lineage remembers which processes descend from a program. The system forgets that once a parent ends.
type lineage struct{ known listing }

// newLineage starts from a program that leads a session of its own, or from nothing if leader is 0.
func newLineage(leader int) *lineage {
	if leader == 0 {
		return &lineage{}
	}
	return &lineage{known: listing{{pid: leader, session: leader, started: math.MaxInt64}}}
}

// update gives the descendants that are running.
func (l *lineage) update(all listing) listing {
	isKin := func(e entry) bool {
		return slices.ContainsFunc(l.known, func(known entry) bool {
			isSame := e.pid == known.pid && e.started == known.started
			// Nothing can join a session but by being born in it.
			return isSame || e.session == known.session && !all.reusesSessionOf(known)
		})
	}
	l.known = all.withDescendants(all.only(isKin))
	return l.known
}

// reusesSessionOf reports whether a later process has taken the number of a member's session.
func (l listing) reusesSessionOf(member entry) bool {
	leader, found := l.find(member.session)
	return found && leader.started > member.started
}

// follow keeps the lineage up to date. Nothing else may use it until stop has returned.
func (l *lineage) follow() (stop func()) {
	stopping := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopping:
				return
			case <-time.After(sampleEvery):
				l.update(listProcesses())
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}
