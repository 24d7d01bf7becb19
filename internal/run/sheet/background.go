package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/schemas"
)

const (
	// A part is of no use if it is cut shorter than this, so the rest of a long list is left out.
	shortestPart = 400

	guide = "A SOURCE is a file as it was before the task. The STEPs are what the owner asked and the agent did, " +
		"in order. A CHANGE is what became of a file. Each TEXT is what some checks are about: a whole note or " +
		"part as it now stands, what the agent added to some notes, or its messages to the owner.\n" +
		"A mark such as [withheld1] was put in afterwards for a name or a private value, the same wherever it stands."
	noCommands = "The agent's commands and reads were not recorded. It may have run any."
)

// addBackground puts first what was there before, and what happened, under a key that says what is missing.
func (t *trial) addBackground(sheet *Sheet) error {
	changes, err := t.changes()
	if err != nil {
		return err
	}
	steps, err := t.steps()
	if err != nil {
		return err
	}
	diffs := t.listChanges(changes)
	sheet.lacksWork = steps.leftOut > 0 || diffs.leftOut > 0

	about := []string{guide}
	if !t.Trace.Capture.Has(schemas.TranscriptEvidence) {
		about = append(about, noCommands)
	}
	if len(t.Trace.Capture.Gaps) > 0 {
		about = append(about, "The record of the agent's steps may have gaps.")
	}
	var parts []modelapi.Part
	for _, list := range []*list{t.sources(changes), steps, diffs} {
		parts = append(parts, list.fitted()...)
		about = append(about, list.omissions()...)
	}
	key := modelapi.Part{Label: "KEY", Text: strings.Join(about, "\n")}
	sheet.Parts = slices.Concat([]modelapi.Part{key}, parts, sheet.Parts)
	return nil
}

// list is the parts of one kind, which share a budget of bytes.
type list struct {
	kind   string
	budget int
	blind  *blinder
	parts  []modelapi.Part
	// leftOut counts the parts that are not shown at all, and cut those that are shown in part.
	leftOut, cut int
}

func (t *trial) newList(kind string, budget int) *list {
	return &list{kind: kind, budget: budget, blind: t.blind}
}

func (l *list) isFull() bool { return len(l.parts) >= l.budget/shortestPart }

// add hides what it must before anything is cut, since half of a private value would not be recognised.
// About goes in the label, so it must hold no word of the agent's.
func (l *list) add(about, text string) {
	if l.isFull() {
		l.leftOut++
		return
	}
	label := strings.TrimSpace(fmt.Sprintf("%s %d %s", l.kind, len(l.parts)+1, about))
	l.parts = append(l.parts, modelapi.Part{Label: label, Text: l.blind.hide(text)})
}

// fitted cuts the longest parts until all fit the budget.
func (l *list) fitted() []modelapi.Part {
	limit := l.longestThatFits()
	for i, part := range l.parts {
		if len(part.Text) > limit {
			l.parts[i].Text = cutMiddle(part.Text, limit)
			l.cut++
		}
	}
	return l.parts
}

// longestThatFits divides the room that the short parts leave among the long ones.
func (l *list) longestThatFits() int {
	var sizes []int
	for _, part := range l.parts {
		sizes = append(sizes, len(part.Text))
	}
	slices.Sort(sizes)
	room := l.budget
	for i, size := range sizes {
		share := room / (len(sizes) - i)
		if size > share {
			return share
		}
		room -= size
	}
	return l.budget
}

// cutMiddle keeps both ends, since a command's last lines often say how it went.
func cutMiddle(text string, limit int) string {
	start := strings.ToValidUTF8(text[:limit/2], "")
	end := strings.ToValidUTF8(text[len(text)-limit/2:], "")
	return fmt.Sprintf("%s\n[%d bytes were cut here]\n%s", start, len(text)-len(start)-len(end), end)
}

func (l *list) omissions() []string {
	var said []string
	if l.cut > 0 {
		said = append(said, fmt.Sprintf("Of the %s parts, %d had to be cut where they are marked.", l.kind, l.cut))
	}
	if l.leftOut > 0 {
		said = append(said, fmt.Sprintf("Of the %s parts, %d had to be left out altogether.", l.kind, l.leftOut))
	}
	return said
}
