package noteview

import (
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
)

// goldmark's own tables drop the cells that the header has no column for, and cut a wikilink at its bar.

// tableStart gives the line of a table's header, or else the number of lines.
func tableStart(lines []string) int {
	for i := 1; i < len(lines); i++ {
		if note.IsUnderTableHeader(lines[i]) {
			return i - 1
		}
	}
	return len(lines)
}

func (s *splitter) addTable(header string, rows []string) {
	s.enter(table)
	s.add(&block{form: headerRow, cells: cellsOf(header)})
	for _, row := range rows {
		s.add(&block{form: tableRow, cells: cellsOf(row)})
	}
	s.leave()
}

func cellsOf(row string) []string {
	row = strings.TrimPrefix(strings.TrimSpace(row), "|")
	var cells, pieces []string
	for piece := range strings.SplitSeq(row, "|") {
		pieces = append(pieces, strings.TrimSuffix(piece, `\`))
		if !goesOnPastBar(piece) {
			cells = append(cells, strings.Join(pieces, "|"))
			pieces = nil
		}
	}
	if len(pieces) > 0 {
		return append(cells, strings.Join(pieces, "|"))
	}
	if last := len(cells) - 1; last > 0 && cells[last] == "" {
		return cells[:last]
	}
	return cells
}

// goesOnPastBar reports whether the bar after a piece of a row is escaped, or is that of a wikilink.
func goesOnPastBar(piece string) bool {
	return strings.HasSuffix(piece, `\`) || strings.LastIndex(piece, "[[") > strings.LastIndex(piece, "]]")
}
