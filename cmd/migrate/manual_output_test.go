package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// ellipsis is how a page leaves out some of a command's output.
const ellipsis = "..."

// compareOutput says where the output that a page shows first departs from what was printed.
func compareOutput(shown, printed string) error {
	if strings.Trim(shown, ". \n") == "" {
		return errors.New("the page shows none of the output")
	}
	printed = trimBlanks(printed)
	pattern := `\A`
	for line := range strings.Lines(trimBlanks(shown)) {
		if strings.TrimSpace(line) == ellipsis {
			pattern += `(?:.*\n)*`
			continue
		}
		pattern += strings.ReplaceAll(regexp.QuoteMeta(line), regexp.QuoteMeta(ellipsis), `.*`)
		if !regexp.MustCompile(pattern).MatchString(printed) {
			return fmt.Errorf("%q is not printed where the page shows it", line)
		}
	}
	if !regexp.MustCompile(pattern + `\z`).MatchString(printed) {
		return errors.New("more is printed after the last line that the page shows")
	}
	return nil
}

var spaceAtLineEnd = regexp.MustCompile(`(?m)[ \t]+$`)

// trimBlanks removes what a reader cannot see: spaces that end a line, and empty lines at either end.
func trimBlanks(output string) string {
	return strings.Trim(spaceAtLineEnd.ReplaceAllString(output, ""), "\n") + "\n"
}

func TestShownOutputMustBeWhatIsPrinted(t *testing.T) {
	const printed = "Ran 3 trials (a.b).  \n\nPASS\n"
	for shown, matches := range map[string]bool{
		"Ran 3 trials (a.b).\n\nPASS\n": true,
		"Ran ... trials ...\n...\n":     true,
		"...\nPASS\n...\n":              true,
		"Ran 4 trials (a.b).\n\nPASS\n": false,
		"Ran 3 trials (a.b).\n":         false,
		"PASS\n":                        false,
		"Ran ...PASS\n":                 false,
		"...\nPASS\n...\nRan ...\n":     false,
		"...\n":                         false,
	} {
		if err := compareOutput(shown, printed); (err == nil) != matches {
			t.Errorf("showing %q: got %v, want a match to be %t", shown, err, matches)
		}
	}
}
