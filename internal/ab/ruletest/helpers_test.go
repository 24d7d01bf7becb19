package ruletest

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// write makes a folder of the files.
func write(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func writeOne(t *testing.T, text string) (path string) {
	return filepath.Join(write(t, map[string]string{"file": text}), "file")
}

func loadOne(t *testing.T, files map[string]string) *Case {
	t.Helper()
	cases, problems, err := Load([]string{write(t, files)}, "")
	if err != nil || len(problems) > 0 || len(cases) != 1 {
		t.Fatal(cases, problems, err)
	}
	return cases[0]
}

func fixture(input string) string {
	return "## Module\n\na.md\n\n## Input\n\n" + input + "\n\n## Pass criterion\n\n" +
		"| Check | Pass |\n|---|---|\n| Checks é | check: regex `a\\|b` |\n"
}

// sent joins the prompts of a case.
func sent(t *testing.T, c *Case) string {
	t.Helper()
	var texts []string
	for _, p := range c.Prompts {
		texts = append(texts, p.Text)
	}
	if (c.Problem == "") == (len(texts) == 0) {
		t.Errorf("the prompts are %q, and the problem is %q", texts, c.Problem)
	}
	return strings.Join(texts, " + ")
}

const twoItemRubric = `# Rubric

1. **One.** Scores 1 if long,
or late.

   - Indented.
2. **Two.** check: hunks = 1

**Max violations: 2.**

## Why

1. Not an item.
`

func inUTF16(t *testing.T, order unicode.Endianness, text string) string {
	t.Helper()
	wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	return wide
}
