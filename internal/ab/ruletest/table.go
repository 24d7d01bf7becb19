package ruletest

import "strings"

var (
	// tableRule is the line of dashes under a table's heading.
	tableRule = lazy(`^[\s|:-]*(-[\s:]*\||\|[\s:]*-)[\s|:-]*$`)
	tableCell = lazy(`((?:\\\||[^|])*)\|`)
)

// row is a line in the body of a Markdown table.
type row struct {
	line int
	// columns is how many the table has. The row may have more cells, or fewer.
	columns int
	cells   []string
}

// tableRows gives the body of every table. A row that a blank line has cut off from its table still counts,
// if it starts with a bar.
func (ls lines) tableRows() []row {
	var rows []row
	columns := 0
	inTable := false
	for i, l := range ls {
		text := strings.TrimSpace(l.text)
		hasCells := !l.isCode() && strings.Contains(text, "|")
		switch {
		case hasCells && l.matches(tableRule):
			columns = len(splitCells(text))
			inTable = true
		case hasCells && (inTable || strings.HasPrefix(text, "|")):
			isHeading := ls[i+1:].startsWith(tableRule)
			if columns > 0 && !isHeading {
				rows = append(rows, row{line: l.number, columns: columns, cells: splitCells(text)})
			}
		default:
			inTable = false
		}
	}
	return rows
}

// splitCells reads \| as a bar inside a cell. The bars at either end of the row may be left out.
func splitCells(text string) []string {
	text = strings.TrimPrefix(text, "|")
	if !strings.HasSuffix(text, "|") || strings.HasSuffix(text, `\|`) {
		text += " |"
	}
	var cells []string
	for _, match := range tableCell().FindAllStringSubmatch(text, -1) {
		cell := strings.ReplaceAll(match[1], `\|`, "|")
		cells = append(cells, strings.TrimSpace(cell))
	}
	return cells
}
