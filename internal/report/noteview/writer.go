package noteview

import (
	"html"
	"slices"
	"strings"
)

// A writer turns lines into HTML. Text from a note reaches it only through writeRun, which escapes it.
type writer struct {
	strings.Builder
	open []container
}

var styleTags = []struct {
	style style
	tag   string
}{
	{bold, "b"}, {italic, "i"}, {struck, "s"}, {monospaced, "code"}, {linked, "u"}, {aside, "small"}, {raised, "sup"},
}

func (w *writer) writeLine(l line) {
	w.enterContainersOf(l.block)
	tag := "p"
	if l.form.isRow() {
		tag = "tr"
	}
	w.WriteString("<" + tag)
	if class := l.class(); class != "" {
		w.WriteString(` class="` + class + `"`)
	}
	w.WriteString(">")
	if l.form.isRow() {
		w.WriteString("<td>")
	}
	w.writeWords(l.shownWords())
	w.WriteString("</" + tag + ">")
}

func (l line) class() string {
	switch l.state {
	case removed:
		return strings.TrimSpace(string(l.form) + " gone")
	case reshaped:
		return strings.TrimSpace(string(l.form) + " reshaped")
	default:
		return string(l.form)
	}
}

func (l line) shownWords() []markedWord {
	if l.marked != nil {
		return l.marked
	}
	words := make([]markedWord, len(l.words()))
	for i, w := range l.words() {
		words[i].word = w
		if l.state == removed && w.style != cellBreak {
			words[i].mark = removedMark
		}
	}
	return words
}

func (w *writer) enterContainersOf(b *block) {
	shared := 0
	for shared < min(b.continues, len(w.open)) && w.open[shared].tag == b.inside[shared].tag {
		shared++
	}
	w.closeTo(shared)
	for _, c := range b.inside[shared:] {
		w.WriteString("<" + c.tag + c.attributes + ">")
		w.open = append(w.open, c)
	}
}

func (w *writer) closeTo(depth int) {
	for _, c := range slices.Backward(w.open[depth:]) {
		w.WriteString("</" + c.tag + ">")
	}
	w.open = w.open[:depth]
}

func (w *writer) writeWords(words []markedWord) {
	for len(words) > 0 {
		first := words[0]
		if first.style == cellBreak && first.mark != removedMark {
			w.WriteString("<td>")
			words = words[1:]
			continue
		}
		length := 1
		for length < len(words) && words[length].mark == first.mark && words[length].style == first.style {
			length++
		}
		w.writeRun(words[:length])
		words = words[length:]
	}
}

// writeRun writes words that have one mark and one style.
func (w *writer) writeRun(run []markedWord) {
	var tags []string
	if run[0].mark != unmarked {
		tags = append(tags, string(run[0].mark))
	}
	for _, s := range styleTags {
		if run[0].style&s.style != 0 {
			tags = append(tags, s.tag)
		}
	}
	for _, tag := range tags {
		w.WriteString("<" + tag + ">")
	}
	last := run[len(run)-1]
	for _, word := range run[:len(run)-1] {
		w.WriteString(html.EscapeString(word.text))
		w.WriteString(word.space)
	}
	w.WriteString(html.EscapeString(last.text))
	for _, tag := range slices.Backward(tags) {
		w.WriteString("</" + tag + ">")
	}
	w.WriteString(last.space)
}
