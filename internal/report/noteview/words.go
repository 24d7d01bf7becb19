package noteview

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/prose"
)

// A word is the smallest part of a text that can be marked.
type word struct {
	text string
	// space is the white space that follows it.
	space string
	style style
	in    *block
}

// A style is a set of the ways in which a word can be set.
type style uint8

const (
	bold style = 1 << iota
	italic
	struck
	monospaced
	linked
	// aside is what Obsidian would not show, such as a link's address.
	aside
	raised
	// cellBreak is the style of the bar between two cells, which counts as a word.
	cellBreak
)

// words reads the block's Markdown when it is first needed, which for most blocks of a long note is never.
func (b *block) words() []*word {
	if b.parsed != nil {
		return b.parsed
	}
	if b.form == codeLine {
		b.addText(b.cells[0], 0)
		return b.parsed
	}
	if b.box != "" {
		b.addText(b.box+" ", 0)
	}
	for i, cell := range b.cells {
		if i > 0 {
			b.addText("|", cellBreak)
		}
		b.addMarkdown(unwrap(strings.TrimSpace(cell)))
	}
	return b.parsed
}

func (b *block) addText(text string, s style) {
	for text != "" {
		w := &word{text: text[:wordLength(text)], style: s, in: b}
		rest := text[len(w.text):]
		text = strings.TrimLeftFunc(rest, unicode.IsSpace)
		w.space = rest[:len(rest)-len(text)]
		if w.text == "" && len(b.parsed) > 0 {
			b.parsed[len(b.parsed)-1].space += w.space
		} else {
			b.parsed = append(b.parsed, w)
		}
	}
}

// stops is the punctuation that may end a word, and that is then a word of its own.
const stops = ".,;:!?"

func (w *word) isStop() bool { return strings.Trim(w.text, stops) == "" }

func wordLength(text string) int {
	length := lengthToSpace(text)
	return cmp.Or(len(strings.TrimRight(text[:length], stops)), length)
}

// lengthToSpace takes each character of a script without spaces for a word.
func lengthToSpace(text string) int {
	for i, r := range text {
		isUnspaced := r > unicode.MaxLatin1 && prose.IsUnspaced(string(r))
		switch {
		case isUnspaced && i == 0:
			return utf8.RuneLen(r)
		case isUnspaced || unicode.IsSpace(r):
			return i
		}
	}
	return len(text)
}
