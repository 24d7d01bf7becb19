package doc

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Code sets text in a Markdown code span, where no markup, link or tag is live.
func Code(text string) string {
	text = SafeLine(text)
	fence := fenceFor(text, "`")
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

// The first group is what GitHub or Obsidian would turn into a link, mention, tag or emoji, backslash or not.
var markup = sync.OnceValue(func() *regexp.Regexp {
	const word = `[\w.+/:@#-]*`
	return regexp.MustCompile(`(` + word + `(?:@|#|://|(?i:www)\.|:[a-z_]+:)` + word + `)|[\\*_\[\]<>|~&$` + "`" + `]|\B\^|%%+|==+|::+|^[-+=]|^\d+[.)](?: |$)`)
})

// Escape makes one line of Markdown that shows the text and does nothing else, in a paragraph, list, heading or table.
func Escape(text string) string {
	text = strings.TrimSpace(SafeLine(text))
	var out strings.Builder
	at := 0
	for _, match := range markup().FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[at:match[0]])
		found := text[match[0]:match[1]]
		if at = match[1]; match[2] >= 0 {
			out.WriteString(Code(found))
			continue
		}
		for _, r := range found {
			if r != ' ' && !unicode.IsDigit(r) {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
		}
	}
	return out.String() + text[at:]
}

// Markdown gives the table with every cell escaped. Rows that are Strong or Bad start in bold.
func (t Table) Markdown() string {
	line := func(row Row) string {
		cells := make([]string, len(t.Heading))
		for i, cell := range row.Cells {
			if cells[i] = Escape(cell); i == 0 && cells[i] != "" && (row.Tone == Strong || row.Tone == Bad) {
				cells[i] = "**" + cells[i] + "**"
			}
		}
		return "| " + strings.Join(cells, " | ") + " |"
	}
	lines := []string{line(Row{Cells: t.Heading}), strings.Repeat("| --- ", len(t.Heading)) + "|"}
	for _, row := range t.Rows {
		lines = append(lines, line(row))
	}
	return strings.Join(lines, "\n")
}

// Markdown writes the document in the syntax that GitHub and Obsidian share.
func (d Document) Markdown(w io.Writer) error {
	blocks := []string{"# " + Escape(d.Title)}
	add := func(format, text string) {
		if text != "" {
			blocks = append(blocks, fmt.Sprintf(format, text))
		}
	}
	add("**%s**", Escape(d.VerdictLine()))
	for _, notice := range d.Notices {
		add("> [!WARNING]\n> %s", Escape(notice))
	}
	for _, s := range d.Sections {
		add("## %s", Escape(s.Heading))
		for _, paragraph := range s.Paragraphs {
			add("%s", Escape(paragraph))
		}
		var items []string
		for _, item := range s.List {
			items = append(items, "- "+Escape(item))
		}
		add("%s", strings.Join(items, "\n"))
		if len(s.Table.Rows) > 0 {
			add("%s", s.Table.Markdown())
		}
		add("%s", Escape(s.Caption))
		fence := fenceFor(s.Command, "```")
		add(fence+"sh\n%s\n"+fence, SafeLine(s.Command))
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}
