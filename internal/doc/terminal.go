package doc

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

const lineWidth = 80

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Safe spells out the characters that would steer a terminal or reorder text. Line ends and tabs stay.
func Safe(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	var safe strings.Builder
	at := 0
	for i, r := range text {
		if (r < ' ' || r > '~') && steers(r) {
			safe.WriteString(text[at:i] + strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			at = i + utf8.RuneLen(r)
		}
	}
	return safe.String() + text[at:]
}

func steers(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF)
}

// SafeLine is Safe for text that must stay on one line.
func SafeLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(Safe(text), "\n", `\n`), "\t", `\t`)
}

// Tone is a colour with a meaning. The words always say the same.
type Tone string

// The tones.
const (
	Plain  Tone = ""
	Strong Tone = "1"
	Faint  Tone = "2"
	Bad    Tone = "31"
	Good   Tone = "32"
	Unsure Tone = "33"
)

// Terminal lays text out in 80 columns. Everything given to it is made safe.
type Terminal struct {
	w      io.Writer
	colour bool
}

// NewTerminal uses colour only where a person is watching and has not turned it off.
func NewTerminal(w io.Writer) *Terminal {
	return &Terminal{w, IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (t *Terminal) paint(tone Tone, text string) string {
	if !t.colour || tone == Plain {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + "\x1b[0m"
}

// Line writes text unwrapped, as a command that is to be copied must be.
func (t *Terminal) Line(tone Tone, text string) { fmt.Fprintln(t.w, t.paint(tone, SafeLine(text))) }

// Blank writes an empty line.
func (t *Terminal) Blank() { fmt.Fprintln(t.w) }

// Wrap writes a paragraph after a lead, and indents its later lines to match.
func (t *Terminal) Wrap(tone Tone, lead, text string) {
	lead = SafeLine(lead)
	indent := uniseg.StringWidth(lead)
	if indent > lineWidth/2 { // Too little room would be left beside it.
		lead, text, indent = "", lead+text, 0
	}
	for _, line := range wrap(SafeLine(text), lineWidth-indent) {
		fmt.Fprintln(t.w, t.paint(tone, lead+line))
		lead = strings.Repeat(" ", indent)
	}
}

// wrap breaks text between words, and within one only if it is wider than a line.
func wrap(text string, width int) []string {
	lines := []string{""}
	for word := range strings.FieldsSeq(text) {
		last := &lines[len(lines)-1]
		if *last != "" && uniseg.StringWidth(*last+" "+word) <= width {
			*last += " " + word
			continue
		}
		if *last != "" {
			lines = append(lines, "")
		}
		used := 0
		for chars := uniseg.NewGraphemes(word); chars.Next(); used += chars.Width() {
			if used+chars.Width() > width && used > 0 {
				lines, used = append(lines, ""), 0
			}
			lines[len(lines)-1] += chars.Str()
		}
	}
	return lines
}

// DiffTone is the colour of one line of a diff.
func DiffTone(line string) Tone { return diffTones[line[0]] }

var diffTones = map[byte]Tone{'+': Good, '-': Bad, '@': Faint}

// Block writes indented lines as they are, colouring those of a diff.
func (t *Terminal) Block(indent, text string) {
	for line := range strings.Lines(Safe(strings.TrimRight(text, "\n"))) {
		fmt.Fprintln(t.w, strings.TrimRight(indent+t.paint(diffTones[line[0]], strings.TrimSuffix(line, "\n")), " "))
	}
}

// Row is one line of a table.
type Row struct {
	Tone  Tone
	Cells []string
}

// Table aligns rows under a heading. While it is too wide its widest column narrows, and the cells there wrap.
func (t *Terminal) Table(heading []string, rows []Row) {
	rows = append([]Row{{Faint, heading}}, rows...)
	widths, total := make([]int, len(heading)), 2*(len(heading)-1)
	for _, row := range rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], min(lineWidth, uniseg.StringWidth(SafeLine(cell))))
		}
	}
	for _, width := range widths {
		total += width
	}
	for ; total > lineWidth; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	for _, row := range rows {
		t.row(row, widths)
	}
}

func (t *Terminal) row(row Row, widths []int) {
	cells, height := make([][]string, len(row.Cells)), 1
	for i, cell := range row.Cells {
		if cells[i] = []string{SafeLine(cell)}; uniseg.StringWidth(cells[i][0]) > widths[i] {
			cells[i] = wrap(cells[i][0], widths[i])
		}
		height = max(height, len(cells[i]))
	}
	for n := range height {
		var line strings.Builder
		for i, cell := range cells {
			text := ""
			if n < len(cell) {
				text = cell[n]
			}
			line.WriteString(text + strings.Repeat(" ", max(0, widths[i]-uniseg.StringWidth(text))+2))
		}
		fmt.Fprintln(t.w, t.paint(row.Tone, strings.TrimRight(line.String(), " ")))
	}
}
