package ruletest

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestAppendObservedKeepsEveryOtherByte(t *testing.T) {
	const table = "| Run | Baseline |\n|---|---|\n| 1 | 0/3 é |\n"
	endings := []struct{ before, after string }{
		{"", "\n## Observed\n\n" + table},
		{"## Observed (fill in)", "## Observed (fill in)\n\n" + table},
		{"## Observed\n## Caveats\n𝄞", "## Observed\n\n" + table + "\n## Caveats\n𝄞"},
		{"## Observed\n<!--\na\n-->\n\n## B", "## Observed\n<!--\na\n-->\n\n" + table + "\n## B"},
		{"## Observed\n~~~\n## a\n~~~\n\n## B", "## Observed\n~~~\n## a\n~~~\n\n" + table + "\n## B"},
	}
	for name, save := range map[string]func(string) string{
		"LF":       strings.Clone,
		"BOM CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16":   func(text string) string { return inUTF16(t, unicode.BigEndian, text) },
	} {
		for _, ending := range endings {
			t.Run(name, func(t *testing.T) {
				files := map[string]string{"conduct/a.md": "Rule.", "a.fixture.md": save(fixture("> Ask.") + ending.before)}
				c := loadOne(t, files)
				equal(t, c.Status, proposed)
				must(t, AppendObserved(c.Path, table))
				after, err := os.ReadFile(c.Path)
				must(t, err)
				equal(t, string(after), save(fixture("> Ask.")+ending.after))

				files["a.fixture.md"] = string(after)
				c = loadOne(t, files)
				equal(t, c.Status, shipped)
				equal(t, sent(t, c), "Ask.")
				equal(t, c.Checks[0].Name, "Checks é")
				equal(t, c.Checks[0].Condition, "check: regex `a|b`")
			})
		}
	}
}
