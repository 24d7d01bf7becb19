package doc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const columnGap = 2

// Table aligns rows under a heading. While it is too wide its widest column narrows, and the cells there wrap.
func (t *Terminal) Table(heading []string, rows []Row) {
	rows = append([]Row{{Tone: Faint, Cells: heading}}, rows...)
	widths := columnWidths(rows, len(heading))
	for _, row := range rows {
		for _, line := range rowLines(row.Cells, widths) {
			fmt.Fprintln(t.w, t.paint(styles[row.Tone], line))
		}
	}
}

func columnWidths(rows []Row, columns int) []int {
	widths := make([]int, columns)
	for _, row := range rows {
		for i, cell := range row.Cells {
			width := min(lineWidth, uniseg.StringWidth(SafeLine(cell)))
			widths[i] = max(widths[i], width)
		}
	}
	total := columnGap * (columns - 1)
	for _, width := range widths {
		total += width
	}
	for range total - lineWidth {
		widest := slices.Index(widths, slices.Max(widths))
		widths[widest]--
	}
	return widths
}

// rowLines has as many lines as the row's tallest cell.
func rowLines(cells []string, widths []int) []string {
	columns := make([][]string, len(cells))
	height := 1
	for i, cell := range cells {
		columns[i] = cellLines(cell, widths[i])
		height = max(height, len(columns[i]))
	}
	lines := make([]string, height)
	for n := range lines {
		line := ""
		for i, column := range columns {
			text := ""
			if n < len(column) {
				text = column[n]
			}
			padding := max(0, widths[i]-uniseg.StringWidth(text))
			line += text + strings.Repeat(" ", padding+columnGap)
		}
		lines[n] = strings.TrimRight(line, " ")
	}
	return lines
}

// cellLines does not wrap a cell that fits, since that would close up its spaces.
func cellLines(cell string, width int) []string {
	cell = SafeLine(cell)
	if uniseg.StringWidth(cell) <= width {
		return []string{cell}
	}
	return wrap(cell, width)
}
