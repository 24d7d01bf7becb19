package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/report/noteview"
	"github.com/vaultgate/migrate/internal/text/phrase"
)

// workView sets what two trials did side by side.
type workView struct {
	// Task is the start of the first prompt.
	Task    string
	Summary string
	Rows    []rowView
	// Reply is nil if the page has no room for it, or neither trial has one.
	Reply *rowView
	// Cuts says what the page leaves out.
	Cuts []string
	// HasMarks means that the legend of the marks is needed.
	HasMarks bool
}

type rowView struct {
	Name string
	// Comparison says in a few words how the two trials' changes compare.
	Comparison string
	// IsAgreed means that both trials did the same, and that no fault names the file.
	IsAgreed bool
	// Sides has one for each trial, one for both if they are identical, and none if the row is one line.
	Sides []sideView
}

func viewWork(pair *pairView, notes *noteRoom) *workView {
	c := comparer{pair: pair, notes: notes, parsed: map[fileKey]*noteview.Text{}}
	view := &workView{}
	for side, trial := range pair.Trials {
		if trial.Detail != nil {
			c.works[side] = trial.Detail.work
			view.Task = cmp.Or(view.Task, trial.Detail.task)
		}
	}
	rows := fileRows(c.works)
	view.Summary = c.summary(rows)
	if len(rows) > filesShown {
		view.Cuts = append(view.Cuts, fmt.Sprintf("The page shows only %d of %d changed files", filesShown, len(rows)))
		rows = rows[:filesShown]
	}
	// A pair that has begun is finished, since half of one is of little use.
	c.hasRoom = !notes.isFull()
	for _, row := range rows {
		view.Rows = append(view.Rows, c.viewRow(row))
	}
	view.Reply = c.viewReplies()
	view.HasMarks = c.hasMarks
	if c.ranOutOfRoom {
		view.Cuts = append(view.Cuts, "This page is full, so some of the text is not shown")
	}
	return view
}

// A comparer builds the view of one pair's work.
type comparer struct {
	pair *pairView
	// works has nil for a trial whose changes are not known.
	works [2]*work
	notes *noteRoom
	// parsed has the texts that were read so far, each of which both sides need.
	parsed map[fileKey]*noteview.Text

	hasRoom, ranOutOfRoom, hasMarks bool
}

func (c *comparer) knowsBoth() bool { return c.works[0] != nil && c.works[1] != nil }

func (c *comparer) summary(rows []fileRow) string {
	if !c.knowsBoth() {
		return "The work cannot be compared: " + strings.Join(c.whatIsUnknown(), ", and ") + "."
	}
	var different, unreadable int
	for _, row := range rows {
		switch {
		case row.has((*fileChange).isUnreadable):
			unreadable++
		case !row.isIdentical():
			different++
		}
	}
	var summary string
	switch {
	case different > 0:
		summary = fmt.Sprintf("The work differs in %d of %s.", different, phrase.Count(len(rows), "changed file"))
	case unreadable > 0 || c.works[0].isPartial || c.works[1].isPartial:
		summary = "No difference was found, but the evidence is incomplete."
	case len(rows) == 0:
		summary = "Identical: neither model changed a file."
	default:
		summary = "Identical: both models made the same changes, byte for byte."
	}
	if unreadable > 0 {
		summary += " " + phrase.Count(unreadable, "file") + " could not be read."
	}
	if c.works[0].gitFiles+c.works[1].gitFiles > 0 {
		summary += " That leaves out git's own records, which changed too."
	}
	return summary
}

func (c *comparer) whatIsUnknown() []string {
	var unknown []string
	for side, trial := range c.pair.Trials {
		switch {
		case trial.Trial == nil:
			unknown = append(unknown, c.pair.Names[side]+" was not run")
		case c.works[side] == nil:
			unknown = append(unknown, "what "+c.pair.Names[side]+" changed is not known")
		}
	}
	return unknown
}

func (c *comparer) viewRow(row fileRow) rowView {
	change := row.first()
	view := rowView{Name: change.name(), Comparison: c.comparison(row)}
	view.IsAgreed = row.isShownOnce() && !row.has(func(change *fileChange) bool { return change.isBlamed })
	isOneMove := change.isOnlyMoved() && (row.isIdentical() || (c.knowsBoth() && !row.hasBoth()))
	switch {
	case isOneMove && !row.has((*fileChange).hasLoss):
		view.Name += " → " + change.after.path
		view.Comparison += ", and its content is unchanged"
	case row.isShownOnce():
		view.Sides = []sideView{c.viewSide(row, 1)}
	default:
		view.Sides = []sideView{c.viewSide(row, 0), c.viewSide(row, 1)}
	}
	if row.isNamedApart() {
		view.Name += " and " + row[1].name()
	}
	return view
}

func (c *comparer) comparison(row fileRow) string {
	change := row.first()
	switch {
	case row.has((*fileChange).isUnreadable):
		return "could not be read"
	case !c.knowsBoth():
		return ""
	case row.isIdentical():
		return "identical: both " + verbOf(change) + " it"
	case !row.hasBoth():
		return "only " + c.pair.Names[slices.Index(row[:], change)] + " " + verbOf(change) + " it"
	case row.isNamedApart():
		return "named differently"
	default:
		return "differs"
	}
}

func verbOf(change *fileChange) string {
	switch {
	case change.isNew():
		return "created"
	case change.isRemoved():
		return "removed"
	case change.isMoved():
		return "moved"
	default:
		return "edited"
	}
}

// viewReplies marks no differences, since two replies seldom have a sentence in common.
func (c *comparer) viewReplies() *rowView {
	var replies [2]*excerpt
	for side, trial := range c.pair.Trials {
		if trial.Detail != nil {
			replies[side] = trial.Detail.reply
		}
	}
	if replies == [2]*excerpt{} || !c.claimRoom() {
		return nil
	}
	view := &rowView{Name: "The last reply to you", Sides: []sideView{c.viewReply(replies[0])}}
	hasBoth := replies[0] != nil && replies[1] != nil
	if hasBoth && *replies[0] == *replies[1] && replies[0].Omitted() == 0 {
		view.Comparison = "identical"
		view.IsAgreed = true
	} else {
		view.Sides = append(view.Sides, c.viewReply(replies[1]))
	}
	return view
}

// claimRoom reports whether one more text may be rendered.
func (c *comparer) claimRoom() bool {
	if !c.hasRoom || c.notes.isOverfull() {
		c.ranOutOfRoom = true
	}
	return !c.ranOutOfRoom
}
