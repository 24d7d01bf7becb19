package ruletest

import (
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
)

// In a score.md, RED is the baseline and GREEN the treatment.
const totalLabel = `(?i)^[\s*_-]*((baseline|with-skill) violations \()?(RED|GREEN)\)?[*_]*\s*:[\s*_]*`

var (
	totalLine       = lazy(totalLabel)
	totalWithFigure = lazy(totalLabel + `\d`)
	// totalSyntax has groups for the arm, its violations and the rubric's size.
	totalSyntax = lazy(`\b(RED|GREEN)\)?[*_]*\s*:[\s*_]*(\d{1,6}(?:\.\d+)?)\s*/\s*(\d{1,6})`)
)

// armTotal is a total such as RED: 3 / 6.
type armTotal struct {
	isRed      bool
	violations float64
	size       int
	line       int
}

// readScoreFile gives one loss for each pair of totals, and compares it with the item rows above it.
func (s *Scores) readScoreFile(path string) ([]Loss, error) {
	data, err := textfile.Bytes(path, maxFileMiB)
	if err != nil {
		return nil, err
	}
	file, err := parseMarkdown(path, prose.Decode(data)) // Only figures are read, so any encoding of words will do.
	if err != nil {
		return nil, err
	}
	var losses []Loss
	var red *armTotal // It waits for its GREEN.
	itemsStart := 0
	for i, l := range file {
		for _, total := range s.totalsOn(path, l) {
			expectsRed := red == nil
			if total.isRed != expectsRed {
				return nil, errorAt(path, l.number, "each RED total must be followed by one GREEN total")
			}
			if total.isRed {
				red = &total
				continue
			}
			loss := Loss{Baseline: red.violations, Treatment: total.violations, Size: red.size}
			if total.size != red.size || !loss.isPossible() {
				return nil, errorAt(path, l.number, impossibleLoss)
			}
			s.compareWithItems(path, red.line, loss, file[itemsStart:i])
			losses = append(losses, loss)
			red = nil
			itemsStart = i
		}
	}
	const missingTotal = "a total is missing; write **RED: 3 / 6** **GREEN: 0 / 6**"
	if red != nil {
		return nil, errorAt(path, red.line, missingTotal)
	}
	if len(losses) == 0 {
		return nil, errorAt(path, 1, missingTotal)
	}
	return losses, nil
}

// totalsOn reads a line that starts with a total. It warns of one whose figures cannot be read.
func (s *Scores) totalsOn(path string, l line) []armTotal {
	if !l.matches(totalLine) {
		return nil
	}
	var totals []armTotal
	for _, match := range totalSyntax().FindAllStringSubmatch(l.plain, -1) {
		violations, _ := strconv.ParseFloat(match[2], 64) // The pattern lets only numbers through.
		size, _ := strconv.Atoi(match[3])
		totals = append(totals, armTotal{isRed: match[1] == "RED", violations: violations, size: size, line: l.number})
	}
	if len(totals) == 0 && l.matches(totalWithFigure) {
		s.warn("%s:%d is not counted; write a total as **RED: 2.5 / 6**", path, l.number)
	}
	return totals
}

func (s *Scores) compareWithItems(path string, line int, stated Loss, items lines) {
	sum := sumItems(items)
	if sum.Size > 0 && sum != stated {
		s.warn("%s:%d: the item rows add up to RED %g and GREEN %g of %d; the stated totals are used",
			path, line, sum.Baseline, sum.Treatment, sum.Size)
	}
}

// sumItems adds up rows of the form | # | Item | RED | GREEN |.
func sumItems(items lines) Loss {
	var sum Loss
	for _, r := range items.tableRows() {
		if len(r.cells) < 4 {
			continue
		}
		red, redErr := strconv.ParseFloat(strings.Trim(r.cells[2], "*"), 64)
		green, greenErr := strconv.ParseFloat(strings.Trim(r.cells[3], "*"), 64)
		if redErr == nil && greenErr == nil {
			sum.Baseline += red
			sum.Treatment += green
			sum.Size++
		}
	}
	return sum
}
