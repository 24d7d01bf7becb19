package doc

import (
	"io"
	"strings"
)

// Markdown writes the document in the syntax that GitHub and Obsidian share.
func (d Document) Markdown(w io.Writer) error {
	blocks := markdownBlocks{"# " + Escape(d.FirstLine())}
	blocks.add("**Next:** ", Escape(d.Next.Advice), "")
	blocks.addFenced("sh", SafeLine(d.Next.Command))
	blocks.add("", Escape(d.Next.Caption), "")
	for _, notice := range d.Notices {
		blocks.add("> [!WARNING]\n> ", Escape(notice), "")
	}
	blocks.add("## Why\n\n", markdownReasons(d.Reasons), "")
	if d.Answer != "" {
		blocks.add("## ", Escape(d.Title), "")
	}
	blocks.add("**", Escape(d.VerdictLine()), "**")
	for _, section := range d.Sections {
		blocks.addSection(section)
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

// markdownBlocks are written with an empty line between them.
type markdownBlocks []string

// add leaves out a block that has nothing between its opening and its closing.
func (b *markdownBlocks) add(opening, content, closing string) {
	if content != "" {
		*b = append(*b, opening+content+closing)
	}
}

func (b *markdownBlocks) addSection(s Section) {
	b.add("## ", Escape(s.Heading), "")
	for _, paragraph := range s.Paragraphs {
		b.add("", Escape(paragraph), "")
	}
	b.add("", markdownList(s.List), "")
	b.add("", markdownReasons(s.Reasons), "")
	for _, quote := range s.Quotes {
		b.add("**", Escape(quote.Label), "**")
		b.addFenced("text", Safe(strings.TrimRight(quote.Text, "\n")))
	}
	if len(s.Table.Rows) > 0 {
		b.add("", s.Table.Markdown(), "")
	}
	b.add("", Escape(s.Caption), "")
	b.addFenced("sh", SafeLine(s.Command))
}

func (b *markdownBlocks) addFenced(language, text string) {
	fence := fenceFor(text, "```")
	b.add(fence+language+"\n", text, "\n"+fence)
}

func markdownReasons(reasons []Reason) string {
	var lines []string
	for _, reason := range reasons {
		line := "- " + Escape(reason.Text)
		if reason.Link.Address != "" {
			line += " [" + Escape(reason.Link.Text) + "](" + reason.Link.Address + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func markdownList(items []string) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+Escape(item))
	}
	return strings.Join(lines, "\n")
}

// Markdown gives the table with every cell escaped. Rows that are Strong or Bad start in bold.
func (t Table) Markdown() string {
	columns := len(t.Heading)
	lines := []string{
		markdownRow(Row{Cells: t.Heading}, columns),
		strings.Repeat("| --- ", columns) + "|",
	}
	for _, row := range t.Rows {
		lines = append(lines, markdownRow(row, columns))
	}
	return strings.Join(lines, "\n")
}

func markdownRow(row Row, columns int) string {
	startsBold := row.Tone == Strong || row.Tone == Bad
	cells := make([]string, columns)
	for i, cell := range row.Cells {
		cells[i] = Escape(cell)
		if i == 0 && startsBold && cells[i] != "" {
			cells[i] = "**" + cells[i] + "**"
		}
	}
	return "| " + strings.Join(cells, " | ") + " |"
}
