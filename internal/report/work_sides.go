package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/report/noteview"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// longestNote is the size of the largest file whose text is shown.
const longestNote = 512 << 10

// sideView is what one trial did to one file.
type sideView struct {
	// Caption says it in words.
	Caption string
	// Lost is the passages that grading found to be lost.
	Lost template.HTML
	Note template.HTML
}

// noteRoom is the part of a page that holds notes.
type noteRoom struct {
	noteview.Renderer
	limit int
}

func (r *noteRoom) isFull() bool { return r.Size >= r.limit }

// isOverfull stops even a pair that has begun.
func (r *noteRoom) isOverfull() bool { return r.Size >= r.limit+r.limit/2 }

func (c *comparer) viewSide(row fileRow, side int) sideView {
	change := row[side]
	if change == nil {
		return sideView{Caption: c.aboutNoChange(row.first(), side)}
	}
	view := sideView{Caption: aboutChange(change, row)}
	// A removed file that is lost as a whole is shown once, struck out.
	if change.lostText() != "" && !change.isRemovedAndLost() {
		view.Lost = c.notes.Render(noteview.Versions{After: lostPassages(change.lostText())})
	}
	switch {
	case change.isUnreadable():
		view.Caption += " The file could not be read."
	case !change.isOnlyMoved() && c.claimRoom():
		c.addNote(&view, row, side)
	}
	return view
}

func (c *comparer) aboutNoChange(others *fileChange, side int) string {
	movesHere := func(change *fileChange) bool { return change.after.path == others.after.path }
	switch {
	case c.pair.Trials[side].Trial == nil:
		return "Not run."
	case c.works[side] == nil:
		return "Not known."
	case !others.isNew():
		return "Left as it was."
	case slices.ContainsFunc(c.works[side].files, movesHere):
		return "Moved another file to this name."
	default:
		return "Not created."
	}
}

func aboutChange(change *fileChange, row fileRow) string {
	switch {
	case row.isShownOnce() && !change.isMoved() && !change.isRemovedAndLost():
		return "" // The row's heading says it.
	case row.isNamedApart():
		return "Created as " + change.after.path + "."
	case change.isNew():
		return "Created."
	case change.isRemovedAndLost():
		return "Removed, and its content is lost."
	case change.isRemoved():
		return "Removed."
	case change.isOnlyMoved():
		return "Moved to " + change.after.path + ", unchanged."
	case change.isMoved():
		return "Moved to " + change.after.path + ", and edited."
	default:
		return "Edited."
	}
}

// lostPassages makes a paragraph of each.
func lostPassages(lostText string) *noteview.Text {
	var passages strings.Builder
	for line := range strings.Lines(lostText) {
		passages.WriteString("\n" + strings.TrimPrefix(line, "-"))
	}
	return noteview.Markdown(passages.String())
}

func (c *comparer) addNote(view *sideView, row fileRow, side int) {
	change := row[side]
	before, showsBefore := c.parse(change.before)
	after, showsAfter := c.parse(change.after)
	if !showsBefore || !showsAfter {
		view.Caption += " " + aboutUnshown(change)
		return
	}
	versions := noteview.Versions{Before: before, After: after}
	other := row[1-side]
	switch {
	case !c.knowsBoth() || row.isIdentical():
	case other == nil || other.isRemoved():
		versions.Other = before
	default:
		versions.Other, _ = c.parse(other.after)
	}
	switch {
	case after != nil && change.after.content.size == 0:
		view.Caption += " The file is empty."
	case after != nil && before != nil && after.ReadsLike(before):
		view.Caption += " Only spacing, line ends or the like changed."
	case after != nil && versions.Other != nil && after.ReadsLike(versions.Other):
		view.Caption += " It reads the same as the other model's."
	}
	view.Note = c.notes.Render(versions)
	if before != nil || versions.Other != nil {
		c.hasMarks = true
	}
}

// aboutUnshown says what a file was and is, where its text cannot be shown.
func aboutUnshown(change *fileChange) string {
	summary := textdiff.Unified(tree.Change{Path: change.name(), Before: change.before.entry, After: change.after.entry})
	return fmt.Sprintf("%s. Only text of up to %d KiB is shown.", strings.TrimSpace(summary), longestNote>>10)
}

func (c *comparer) viewReply(reply *excerpt) sideView {
	if reply == nil {
		return sideView{Caption: "No reply is known."}
	}
	view := sideView{Note: c.notes.Render(noteview.Versions{After: noteview.Markdown(reply.Text)})}
	if reply.Omitted() > 0 {
		view.Caption = fmt.Sprintf("The last %d bytes are not shown.", reply.Omitted())
	}
	return view
}

// text reports whether the version is a text that can be shown.
func (v version) text() (text string, canShow bool) {
	data, err := v.entry.Bytes()
	if err != nil || v.entry.Kind != tree.File || len(data) > longestNote {
		return "", false
	}
	text = prose.Decode(data)
	return text, !strings.Contains(text, "\x00")
}

// parse gives nil for no file, which can be shown.
func (c *comparer) parse(v version) (parsed *noteview.Text, canShow bool) {
	key := fileKey{path: v.path, content: v.content}
	if known, found := c.parsed[key]; found {
		return known, true
	}
	text, canShow := v.text()
	if !canShow {
		return nil, !v.exists()
	}
	c.parsed[key] = noteview.File(v.path, text)
	return c.parsed[key], true
}

type fileKey struct {
	path    string
	content content
}
