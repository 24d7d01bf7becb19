package report

import (
	"html/template"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
)

// No text on a page is cut shorter than shortestText, or left longer than longestText.
const (
	shortestText = 160
	longestText  = 8000
)

// An excerpt is the start of a text of Size bytes.
type excerpt struct {
	Text string
	Size int
}

func excerptOf(text string) *excerpt {
	e := &excerpt{Text: text, Size: len(text)}
	e.cut(longestText)
	return e
}

func (e *excerpt) cut(limit int) {
	if len(e.Text) > limit {
		e.Text = strings.Clone(strings.ToValidUTF8(e.Text[:limit], "")) // The clone lets the rest be freed.
	}
}

// Omitted is how many bytes were cut off.
func (e *excerpt) Omitted() int { return e.Size - len(e.Text) }

func (e *excerpt) bytesOnPage() int { return len(template.HTMLEscapeString(e.Text)) }

// A span is lines of a diff that follow each other and have one tone.
type span struct {
	Tone  doc.Tone
	Lines []string
}

// Spans reads the excerpt as a diff.
func (e *excerpt) Spans() []*span {
	var spans []*span
	var current *span
	for line := range strings.Lines(e.Text) {
		tone := doc.DiffTone(line)
		if current == nil || current.Tone != tone {
			current = &span{Tone: tone}
			spans = append(spans, current)
		}
		current.Lines = append(current.Lines, line)
	}
	return spans
}

// fit cuts the longest texts until all take about budget bytes of the page, and returns what they take.
// The shortest go first, so that the room which they leave is divided among the longer ones.
func fit(texts []*excerpt, budget int) (used int) {
	slices.SortStableFunc(texts, func(a, b *excerpt) int { return len(a.Text) - len(b.Text) })
	for i, e := range texts {
		room := (budget - used) / (len(texts) - i)
		size := e.bytesOnPage()
		if size > room && size > 0 {
			e.cut(max(shortestText, len(e.Text)*room/size))
			size = e.bytesOnPage()
		}
		used += size
	}
	return used
}
