package note

import "strings"

// IsUnderTableHeader reports whether a line is the one of dashes and bars that follows a table's header.
func IsUnderTableHeader(line string) bool {
	return strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}
