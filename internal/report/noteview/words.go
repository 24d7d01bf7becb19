package noteview

import (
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

// wrappedLine is the least length of a line that may have been wrapped to fit an editor.
const wrappedLine = 70

// unwrap joins the lines that were only wrapped. Any other line end is shown, as Obsidian shows it.
func unwrap(source string) string {
	lines := strings.Split(source, "\n")
	var joined strings.Builder
	for i, line := range lines {
		line = strings.TrimLeft(line, " \t")
		first, _ := utf8.DecodeRuneInString(line)
		switch {
		case i == 0:
		case len(lines[i-1]) >= wrappedLine && unicode.IsLetter(first):
			joined.WriteString(" ")
		default:
			joined.WriteString("\n")
		}
		joined.WriteString(line)
	}
	return joined.String()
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

// wordLength ends a word at white space. In a script without spaces, each character is a word.
func wordLength(text string) int {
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
