package noteview

import "strings"

// goldmark's own tables drop the cells that the header has no column for, and cut a wikilink at its bar.

// tableStart gives the line of a table's header, or else the number of lines.
func tableStart(lines []string) int {
	for i := 1; i < len(lines); i++ {
		if isUnderHeader(lines[i]) {
			return i - 1
		}
	}
	return len(lines)
}

func isUnderHeader(line string) bool {
	return strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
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
	var cells []string
	for piece := range strings.SplitSeq(row, "|") {
		last := len(cells) - 1
		if last >= 0 && goesOnPastBar(cells[last]) {
			cells[last] = strings.TrimSuffix(cells[last], `\`) + "|" + piece
		} else {
			cells = append(cells, piece)
		}
	}
	if last := len(cells) - 1; last > 0 && cells[last] == "" {
		return cells[:last]
	}
	return cells
}

// goesOnPastBar reports whether the bar after a cell's text is escaped, or is the one bar of a wikilink.
func goesOnPastBar(cell string) bool {
	sinceBar := cell[strings.LastIndex(cell, "|")+1:]
	return strings.HasSuffix(cell, `\`) || strings.LastIndex(sinceBar, "[[") > strings.LastIndex(sinceBar, "]]")
}
