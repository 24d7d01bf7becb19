package doc

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

const lineWidth = 80

// A style is the parameters of a terminal's escape sequence, such as "1;31" for bold red.
type style string

var styles = map[Tone]style{Strong: "1", Faint: "2", Bad: "31", Good: "32", Unsure: "33"}

func bold(tone Tone) style {
	if tone == Plain {
		return styles[Strong]
	}
	return styles[Strong] + ";" + styles[tone]
}

// Terminal lays text out in 80 columns. Everything given to it is made safe.
type Terminal struct {
	w      io.Writer
	colour bool
}

// NewTerminal uses colour only where a person is watching and has not turned it off.
func NewTerminal(w io.Writer) *Terminal {
	colour := IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &Terminal{w: w, colour: colour}
}

// IsTerminal reports whether a person is watching w.
func IsTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func (t *Terminal) paint(s style, text string) string {
	if !t.colour || s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Line writes text unwrapped, as a command that is to be copied must be.
func (t *Terminal) Line(tone Tone, text string) {
	fmt.Fprintln(t.w, t.paint(styles[tone], SafeLine(text)))
}

// Blank writes an empty line.
func (t *Terminal) Blank() { fmt.Fprintln(t.w) }

// Wrap writes a paragraph after a lead, and indents its later lines to match.
func (t *Terminal) Wrap(tone Tone, lead, text string) { t.paragraph(styles[tone], lead, text) }

func (t *Terminal) paragraph(s style, lead, text string) {
	lead = SafeLine(lead)
	if uniseg.StringWidth(lead) > lineWidth/2 { // Too little room would be left beside it.
		text = lead + text
		lead = ""
	}
	indent := uniseg.StringWidth(lead)
	for _, line := range wrap(SafeLine(text), lineWidth-indent) {
		fmt.Fprintln(t.w, t.paint(s, lead+line))
		lead = strings.Repeat(" ", indent)
	}
}

// Block writes indented lines as they are, colouring those of a diff.
func (t *Terminal) Block(indent, text string) {
	text = Safe(strings.TrimRight(text, "\n"))
	for line := range strings.Lines(text) {
		painted := t.paint(styles[DiffTone(line)], strings.TrimSuffix(line, "\n"))
		fmt.Fprintln(t.w, strings.TrimRight(indent+painted, " "))
	}
}

// Text writes the document for a terminal.
func (d Document) Text(w io.Writer) {
	t := NewTerminal(w)
	t.Opening(d)
	t.Blank()
	if d.Answer != "" {
		t.Wrap(Strong, "", d.Title)
	}
	t.Verdict(d)
	t.Sections(d.Sections...)
}

// Opening writes a document's answer, its next step, its notices and its reasons.
func (t *Terminal) Opening(d Document) {
	tone := d.Tone
	if d.Answer == "" {
		tone = Plain
	}
	t.paragraph(bold(tone), "", d.FirstLine())
	if d.Next.Advice != "" {
		t.Blank()
		t.Next(d.Next)
	}
	if len(d.Notices) > 0 {
		t.Blank()
	}
	for _, notice := range d.Notices {
		t.paragraph(bold(Unsure), "** ", notice)
	}
	if len(d.Reasons) > 0 {
		t.Blank()
		t.Line(Strong, "Why")
	}
	t.reasons(d.Reasons)
}

func (t *Terminal) reasons(reasons []Reason) {
	for _, reason := range reasons {
		t.Wrap(Plain, "  - ", reason.Text)
		if reason.Link.Address != "" {
			t.Line(Faint, "    "+reason.Link.Address)
		}
	}
}

// Next writes the step to take.
func (t *Terminal) Next(step Step) {
	t.Wrap(Plain, "Next: ", step.Advice)
	if step.Command != "" {
		t.Line(Strong, "  "+step.Command)
	}
	if step.Caption != "" {
		t.Wrap(Faint, "  ", step.Caption)
	}
}

// Verdict writes a document's verdict with its summary.
func (t *Terminal) Verdict(d Document) { t.paragraph(bold(d.Tone), "", d.VerdictLine()) }

// Remarks writes each text after the lead, and an empty line after the last.
func (t *Terminal) Remarks(tone Tone, lead string, texts []string) {
	for _, text := range texts {
		t.Wrap(tone, lead, text)
	}
	if len(texts) > 0 {
		t.Blank()
	}
}

// Sections writes each section after an empty line.
func (t *Terminal) Sections(sections ...Section) {
	for _, s := range sections {
		t.Blank()
		if s.Heading != "" {
			t.Wrap(Strong, "", s.Heading)
		}
		for _, paragraph := range s.Paragraphs {
			t.Wrap(Plain, "", paragraph)
		}
		for _, item := range s.List {
			t.Wrap(Plain, "  - ", item)
		}
		t.reasons(s.Reasons)
		for _, quote := range s.Quotes {
			t.quote(quote)
		}
		if len(s.Table.Rows) > 0 {
			t.Table(s.Table.Heading, s.Table.Rows)
		}
		if s.Caption != "" {
			t.Wrap(Faint, "", s.Caption)
		}
		if s.Command != "" {
			t.Line(Strong, "  "+s.Command)
		}
	}
}

// quote marks every line, so that none of them can pass for the program's own.
func (t *Terminal) quote(q Quote) {
	const bar = "  | "
	t.Wrap(Faint, "", q.Label)
	for line := range strings.SplitSeq(Safe(strings.TrimRight(q.Text, "\n")), "\n") {
		line = strings.ReplaceAll(line, "\t", "    ")
		parts := []string{line}
		if uniseg.StringWidth(bar+line) > lineWidth {
			parts = wrap(line, lineWidth-len(bar))
		}
		for _, part := range parts {
			fmt.Fprintln(t.w, strings.TrimRight(bar+part, " "))
		}
	}
}
