package ruletest

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
)

var (
	moduleName = lazy("`([^`]+\\.md)`|([^\\s`*\"'“”‘’\u00a0\\[\\]()]+\\.md)")
	quoteMark  = lazy(`^[ \xa0]{0,3}>[ \t\xa0]?`)
	// An author's note runs from its label to the end of the prompt's section.
	authorNote = lazy(`(?i)^[\s>#*_(-]*((the\s+)?trap|author['’]?s\s+note)[*_]*\s*(:|—|–|- |$)`)
	inlineNote = lazy(`\bThe\s+trap[*_]*:`)
	// Words that are said about a test, not to its subject.
	aboutTheTest = lazy(`(?i)\b(this fixture|see observed|the trap (here )?is|subject (must|should)|(baseline|treatment) (should|will|likely))\b`)
	verdictLine  = lazy(`(?i)^[\s*]*verdict\b[^:]*:.*(\d|pass|fail|delta)`)
	resultCell   = lazy(`(?i)[✓✗✔✘✅❌\d]|\b(pass|fail|yes|no\b)`)
)

func (c *Case) readFixture(doc lines) error {
	c.Kind, c.ID = conduct, Name(c.Path)
	module, input, criterion := doc.section("module"), doc.section("input"), doc.section("pass criterion", "pass criteria")
	if i := slices.IndexFunc([]lines{module, input, criterion}, func(s lines) bool { return s == nil }); i >= 0 {
		return errorAt(c.Path, 1, "the heading `## %s` is missing", []string{"Module", "Input", "Pass criterion"}[i])
	}
	for _, r := range criterion.rows() {
		if strings.Join(r.cells, "") == "" {
			continue
		}
		if len(r.cells) < 2 || r.cells[0] == "" || r.cells[1] == "" || len(r.cells) > r.columns {
			return errorAt(c.Path, r.number, `a check is | name | condition |; write \| for a bar inside a cell`)
		}
		if len(r.cells) > 2 && strings.Trim(r.cells[0], "0123456789.") == "" || slices.ContainsFunc(r.cells[2:], checkIntent().MatchString) {
			c.warn("line %d is read as | name | condition |, and its further columns are not read", r.number)
		}
		check, err := ParseCheck(r.cells[0], r.cells[1])
		if err != nil {
			return errorAt(c.Path, r.number, "%w", err)
		}
		c.Checks = append(c.Checks, check)
	}
	if len(c.Checks) == 0 {
		return errorAt(c.Path, criterion[0].number, "no checks; add a table headed | Check | Pass when |")
	}
	observed := doc.section("observed")
	if len(observed.before(verdictLine)) < len(observed) || slices.ContainsFunc(observed.rows(), func(r row) bool {
		return len(r.cells) > 1 && slices.ContainsFunc(r.cells[1:], resultCell().MatchString)
	}) {
		c.Status = Shipped
	}
	c.readInput(input[1:])
	return c.findModule(module)
}

func (c *Case) findModule(section lines) error {
	m := moduleName().FindStringSubmatch(section[1:].String())
	if m == nil {
		return errorAt(c.Path, section[0].number, "no module is named; write it as `conduct/NAME.md`")
	}
	name, at := strings.TrimLeft(strings.ReplaceAll(m[1]+m[2], `\`, "/"), "./"), section[1:].trim()[0].number
	if !strings.Contains("/"+name, "/conduct/") {
		name = "conduct/" + name
	}
	if !filepath.IsLocal(name) || strings.Contains(name, "../") { // The module is sent to a model, so it cannot be just any file.
		return errorAt(c.Path, at, "the module must be inside a conduct folder")
	}
	path := climb(filepath.Dir(c.Path), name)
	if path == "" {
		return errorAt(c.Path, at, "%s is not in this folder or the five above it", name)
	}
	return c.AddRule(path)
}

func (c *Case) readInput(input lines) {
	input = input.before(authorNote)
	text, note := input.String(), firstNote(input)
	if len(input.before(quoteMark)) < len(input) {
		var left lines
		if text, left = quoted(input); len(left) > 0 {
			c.warn("line %d is outside the blockquote and is not sent", left[0].number)
		}
	} else if words := aboutTheTest().FindString(plain(text)); words != "" {
		c.Problem = fmt.Sprintf("Input describes the test (%q) instead of giving a prompt", words)
	} else if note < len(input) {
		c.Problem = fmt.Sprintf("line %d looks like a note that gives the answer away", input[note].number)
	} else if text != "" {
		c.warn("Input has no blockquote, so all of it is sent")
	}
	if c.Problem != "" || text == "" {
		c.Problem = cmp.Or(c.Problem, "Input is empty") + "; put the exact prompt in a blockquote"
	} else {
		c.Prompts = []Prompt{{"input", text}}
	}
}

// quoted joins the blockquotes and the code that belongs to them: a fence before the first or straight after one.
func quoted(input lines) (text string, left lines) {
	var kept lines
	seen, continued, wanted := false, false, true
	for _, l := range input {
		switch {
		case l.matches(quoteMark) || continued && l.fence == 0 && !l.blank() && !l.matches(headingMark) && !l.matches(plainNote) && !l.matches(operatorNote):
			l.text = quoteMark().ReplaceAllString(l.text, "")
			kept, seen, continued, wanted = append(kept, l), true, !l.blank(), true
		case l.fence != 0 && wanted:
			kept, continued = append(kept, l), false
		case !l.blank():
			left, continued, wanted = append(left, l), false, !seen
		case len(kept) > 0 && !kept[len(kept)-1].blank():
			kept, continued = append(kept, l), false
		}
	}
	return kept.String(), left
}

// AppendObserved adds markdown to the end of a fixture's Observed section, or of the file in a new one.
// It follows the file's line ends and encoding, changes no byte that was there, and writes all or nothing.
func AppendObserved(path, markdown string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	data, err := textfile.Bytes(target, maxFileMiB)
	if err == nil {
		data, err = withObserved(path, data, markdown)
	}
	if err != nil {
		return err
	}
	return atomic.WriteFile(target, bytes.NewReader(data))
}

func withObserved(path string, data []byte, markdown string) ([]byte, error) {
	text := prose.Decode(data)
	doc, err := parseMarkdown(path, text)
	if err != nil {
		return nil, err
	}
	at, added := len(text), "\n"+strings.Trim(markdown, "\n")+"\n"
	if section := doc.section("observed"); section == nil {
		added = "\n## Observed\n" + added
	} else {
		raw, _ := split(text) // With its comments, which must not be cut in two.
		raw = raw[section[0].number-1 : section[len(section)-1].number].trim()
		if at = raw[len(raw)-1].end; len(raw) == len(section) && at < len(text) {
			added += "\n"
		}
	}
	if !strings.HasSuffix(text[:at], "\n") && !strings.HasSuffix(text[:at], "\r") {
		added = "\n" + added
	}
	if end := lineEnd().FindString(text); end != "" {
		added = strings.ReplaceAll(added, "\n", end)
	}
	for _, form := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM)} {
		if same, _ := form.NewEncoder().String(text); same == string(data) {
			return form.NewEncoder().Bytes([]byte(text[:at] + added + text[at:]))
		}
	}
	return nil, fmt.Errorf("%s: its encoding is damaged; save it as UTF-8", path)
}
