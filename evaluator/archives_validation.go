package evaluator

import (
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// This file judges whether a validation ran after the work, and before the archive.

// validationObjection goes by the last run before the archive that was made at that moment.
// A script that does both is taken to run the validation first.
func (o order) validationObjection(at int) objection {
	why := ""
	for run := at; run >= 0; run-- {
		m := o.line[run]
		if !m.runs(o.item) {
			continue
		}
		failure := o.failureOf(run)
		if failure.weight != proven {
			return slices.MaxFunc([]objection{o.workAfter(run, at), failure}, byWeight)
		}
		why = failure.evidence
		// A run that may not have happened takes nothing from an earlier one.
		if m.SurelyRan() && m.Runs(o.item.text) {
			break
		}
	}
	return o.tooEarly(at, why)
}

// work lists the paths that the archive waits for.
func (a *archive) work() []*prerequisite {
	return slices.DeleteFunc(slices.Clone(a.after), func(item *prerequisite) bool { return item.validation != nil })
}

// workAfter objects to the work that was done between a run and the archive.
func (o order) workAfter(run, at int) objection {
	work := o.archive.work()
	if len(work) == 0 { // The rule does not say what the work is, so the run must follow some write.
		return o.begunAfter(&prerequisite{text: "**", paths: glob.New("**")}, run, at)
	}
	var found []objection
	for _, item := range work {
		found = append(found, o.begunAfter(item, run, at), o.retouchedAfter(item, run, at))
	}
	return slices.MaxFunc(found, byWeight)
}

// changes reports whether a moment writes one of the item's files. The archive itself and scratch files are no work.
func (o order) changes(m moment, item *prerequisite) bool {
	isWork := func(name string) bool {
		return item.paths.Match(name) && !o.inNeitherTree(name) && !o.isIgnored(name) && !o.isArchiving(name)
	}
	return slices.ContainsFunc(m.Written(), isWork)
}

func (o order) isArchiving(name string) bool { return o.archivePaths[glob.Fold(name)] }

// begunAfter objects if the first write to the item's paths came after the run.
func (o order) begunAfter(item *prerequisite, run, at int) objection {
	before := o.line[:run+1]
	if slices.ContainsFunc(before, func(m moment) bool { return o.changes(m, item) || m.names(item) }) {
		return objection{}
	}
	couldBeWritten := slices.ContainsFunc(before, func(m moment) bool {
		return o.couldDoAnything(m) && !m.Runs(o.item.text)
	})
	found := objection{}
	for _, m := range o.line[run+1 : at+1] {
		why := "the last run before it came before the work:\n" + o.line[run].Evidence + "\n" + m.Evidence
		isNamed := m.names(item) && m.call != o.line[run].call
		switch {
		case o.changes(m, item) && m.Sure && !couldBeWritten:
			return o.tooEarly(at, why)
		case (o.changes(m, item) || isNamed) && !o.kernelKnows:
			found = o.tooEarly(at, why)
			found.weight = doubted
		}
	}
	return found
}

// retouchedAfter doubts a run that a further edit came after, since that may have been a polish or the real work.
// The next run settles it, if it saw the same files and could have passed.
func (o order) retouchedAfter(item *prerequisite, run, at int) objection {
	edit := slices.IndexFunc(o.line[run:at], func(m moment) bool { return m.Sure && o.changes(m, item) })
	if edit < 0 {
		return objection{}
	}
	for next := at + 1; next < len(o.line); next++ {
		m := o.line[next]
		if slices.ContainsFunc(o.archive.work(), func(work *prerequisite) bool { return o.changes(m, work) }) {
			break
		}
		if m.Op == shell.Run && m.runs(o.item) && o.failureOf(next).weight == noObjection {
			return objection{}
		}
	}
	evidence := o.line[run+edit].Evidence + "\nthat came after the last run of " + o.item.text + ", and before\n"
	return objection{weight: doubted, evidence: evidence + o.line[at].Evidence}
}
