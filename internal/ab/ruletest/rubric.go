package ruletest

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	itemNumber    = lazy(`^ ?\d+[.)][\s\xa0]+`)
	boldTitle     = lazy(`(?s)^\*\*(.+?)\*\*[.:]?(.*)`)
	maxViolations = lazy(`(?i)^\**max violations\W*(\d+)`)
)

// readRubric reads the numbered list under an Items heading, or else the first one. Later lists are commentary.
func readRubric(path string) ([]Check, error) {
	file, err := readMarkdown(path)
	if err != nil {
		return nil, err
	}
	list := file.section("items", "rubric items")
	if list == nil {
		list = file
	}
	var checks []Check
	for i, item := range numberedItems(list) {
		check, err := parseItem(item, i+1)
		if err != nil {
			return nil, errorAt(path, item[0].number, "%w", err)
		}
		checks = append(checks, check)
	}
	if len(checks) == 0 {
		return nil, errorAt(path, 1, "no items; write each as `1. **Title.** Condition`")
	}
	if err := checkStatedMaximum(path, file, len(checks)); err != nil {
		return nil, err
	}
	return checks, nil
}

// numberedItems gives the lines of each item, from the first up to the next # or ## heading.
func numberedItems(list lines) []lines {
	var items []lines
	inItem := false
	for _, l := range list.from(itemNumber) {
		level, _ := l.heading()
		if level == 1 || level == 2 {
			break
		}
		last := len(items) - 1
		switch {
		case l.matches(itemNumber):
			items = append(items, lines{l})
			inItem = true
		case inItem && continuesItem(items[last], l):
			items[last] = append(items[last], l)
		default:
			inItem = false
		}
	}
	return items
}

// continuesItem is false for a new paragraph at the margin, and for the line that states the maximum.
func continuesItem(item lines, l line) bool {
	if l.isCode() || l.isBlank() || l.isIndented() {
		return true
	}
	return !item.last().isBlank() && !l.matches(maxViolations)
}

// parseItem names the check after the item's bold title, or else after its place in the list.
func parseItem(item lines, place int) (Check, error) {
	title := fmt.Sprintf("Item %d", place)
	condition := itemNumber().ReplaceAllString(item.String(), "")
	match := boldTitle().FindStringSubmatch(condition)
	if match != nil {
		title = strings.TrimRight(match[1], ".:")
		condition = match[2]
	}
	check, err := ParseCheck(title, condition)
	check.RubricItem = true
	return check, err
}

// checkStatedMaximum catches a list that was not read as its author meant it.
func checkStatedMaximum(path string, file lines, items int) error {
	rest := file.from(maxViolations)
	if len(rest) == 0 {
		return nil
	}
	stated := maxViolations().FindStringSubmatch(rest[0].plain)[1]
	if stated != strconv.Itoa(items) {
		return errorAt(path, rest[0].number, "this maximum is not the number of items, which is %d", items)
	}
	return nil
}
