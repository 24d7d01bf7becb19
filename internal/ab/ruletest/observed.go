package ruletest

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
)

var (
	verdictLine = lazy(`(?i)^[\s*]*verdict\b[^:]*:.*(\d|pass|fail|delta)`)
	resultCell  = lazy(`(?i)[✓✗✔✘✅❌\d]|\b(pass|fail|yes|no\b)`)
)

// recordsARun tells an Observed section that holds results from one that is only a form to fill in.
func recordsARun(observed lines) bool {
	hasResult := func(r row) bool {
		return len(r.cells) > 1 && slices.ContainsFunc(r.cells[1:], resultCell().MatchString)
	}
	return observed.has(verdictLine) || slices.ContainsFunc(observed.tableRows(), hasResult)
}

// AppendObserved adds markdown to the end of a fixture's Observed section, or of the file in a new one.
// It follows the file's line ends and encoding, changes no byte that was there, and writes all or nothing.
func AppendObserved(path, markdown string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	before, err := textfile.Bytes(target, maxFileMiB)
	if err != nil {
		return err
	}
	after, err := withObserved(path, before, markdown)
	if err != nil {
		return err
	}
	return textfile.Replace(target, bytes.NewReader(after))
}

func withObserved(path string, data []byte, markdown string) ([]byte, error) {
	text := prose.Decode(data)
	file, err := parseMarkdown(path, text)
	if err != nil {
		return nil, err
	}
	savedAs, known := findEncoding(data, text)
	if !known {
		return nil, fmt.Errorf("%s: its encoding is damaged; save it as UTF-8", path)
	}
	entry := "\n" + strings.Trim(markdown, "\n") + "\n"
	section := file.section("observed")
	if section == nil {
		text = insertLines(text, len(text), "\n## Observed\n"+entry)
	} else {
		text = appendToSection(text, section, entry)
	}
	return savedAs.NewEncoder().Bytes([]byte(text))
}

// appendToSection adds the entry after the section's last line that is not blank.
func appendToSection(text string, section lines, entry string) string {
	asWritten, _ := splitLines(text) // With its comments, which must not be cut in two.
	filled := asWritten[section[0].number-1 : section.last().number].trim()
	at := filled.last().end
	headingFollows := len(filled) == len(section) && at < len(text)
	if headingFollows {
		entry += "\n"
	}
	return insertLines(text, at, entry)
}

// insertLines starts the added lines on a line of their own, and ends each as the text's first line ends.
func insertLines(text string, at int, added string) string {
	before, after := text[:at], text[at:]
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, "\r") {
		added = "\n" + added
	}
	ending := lineEnd().FindString(text)
	if ending != "" {
		added = strings.ReplaceAll(added, "\n", ending)
	}
	return before + added + after
}

// findEncoding finds the one that turns text back into exactly data.
func findEncoding(data []byte, text string) (found encoding.Encoding, known bool) {
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8,
		unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		encoded, err := candidate.NewEncoder().String(text)
		if err == nil && encoded == string(data) {
			return candidate, true
		}
	}
	return nil, false
}
