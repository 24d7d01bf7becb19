package noteview

import (
	"html"
	"slices"
	"strings"
)

// A writer turns lines into HTML. Text from a note reaches it only through writeStyled, which escapes it.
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

// directionMarks are part of ordinary Hebrew and Arabic text. As references they stay unseen, where a page would
// spell out the characters. The controls that reverse whole stretches of text are still spelt out.
var directionMarks = strings.NewReplacer("\u200e", "&lrm;", "\u200f", "&rlm;", "\u061c", "&#x61c;")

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
	case laidOutApart:
		return strings.TrimSpace(string(l.form) + " apart")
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
		w.WriteString("<" + c.tag + c.attributes)
		if c.isList() { // The bullets of a Hebrew or an Arabic list stand on the right.
			w.WriteString(` dir="auto"`)
		}
		w.WriteString(">")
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
	inOneMark := func(a, b markedWord) bool { return a.mark == b.mark && !a.startsCell() && !b.startsCell() }
	for _, run := range runsOf(words, inOneMark) {
		if run[0].startsCell() {
			w.WriteString("<td>")
		} else {
			w.writeMarked(run)
		}
	}
}

// startsCell is false for the bar of a cell that was removed, which is shown as text.
func (w markedWord) startsCell() bool { return w.style == cellBreak && w.mark != removedMark }

// writeMarked writes words that have one mark. The space after the last is left outside it.
func (w *writer) writeMarked(words []markedWord) {
	mark := string(words[0].mark)
	if mark != "" {
		w.WriteString("<" + mark + ">")
	}
	space := ""
	for _, run := range runsOf(words, func(a, b markedWord) bool { return a.style == b.style }) {
		w.WriteString(space)
		w.writeStyled(run)
		space = run[len(run)-1].space
	}
	if mark != "" {
		w.WriteString("</" + mark + ">")
	}
	w.WriteString(space)
}

// writeStyled writes words that have one style, without the space after the last.
func (w *writer) writeStyled(words []markedWord) {
	for _, s := range styleTags {
		if words[0].style&s.style != 0 {
			w.WriteString("<" + s.tag + ">")
		}
	}
	for i, word := range words {
		if i > 0 {
			w.WriteString(words[i-1].space)
		}
		w.WriteString(directionMarks.Replace(html.EscapeString(word.text)))
	}
	for _, s := range slices.Backward(styleTags) {
		if words[0].style&s.style != 0 {
			w.WriteString("</" + s.tag + ">")
		}
	}
}

// runsOf cuts words wherever two neighbours do not belong together.
func runsOf(words []markedWord, belongTogether func(a, b markedWord) bool) [][]markedWord {
	var runs [][]markedWord
	start := 0
	for end := 1; end <= len(words); end++ {
		if end == len(words) || !belongTogether(words[end-1], words[end]) {
			runs = append(runs, words[start:end])
			start = end
		}
	}
	return runs
}
