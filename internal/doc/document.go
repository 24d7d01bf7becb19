// Package doc writes a short document for a terminal, or as Markdown, JUnit or a page.
// Whatever it is given stays text, and never acts as markup or as a terminal's command.
//
// It knows nothing of gates or canaries, and hides nothing: package scrub does that.
package doc

import (
	"slices"
	"strings"
)

// Document is a short report that renders to a terminal, to Markdown and to a page.
// Every string in it is plain text. It hides nothing: pass what must not be shared through a scrubber first.
type Document struct {
	Title string
	// Verdict is a word or two, and Summary the rest of its line. Tone is Good, Unsure, Bad or Plain.
	Verdict, Summary string
	Tone             Tone
	Notices          []string
	Sections         []Section
}

// Section shows the parts that it has, in this order.
type Section struct {
	Heading    string
	Paragraphs []string
	List       []string
	Table      Table
	// Caption is small print, such as a table's legend.
	Caption string
	// Command is never wrapped, so that it can be copied.
	Command string
}

// Table is left out if it has no rows. No row has more cells than the heading.
type Table struct {
	Heading []string
	Rows    []Row
}

// Row is one line of a table.
type Row struct {
	Tone  Tone
	Cells []string
}

// Tone is a colour with a meaning. The words always say the same.
type Tone string

// The tones. Each one's value is its class on a page.
const (
	Plain  Tone = ""
	Strong Tone = "strong"
	Faint  Tone = "faint"
	Bad    Tone = "bad"
	Good   Tone = "good"
	Unsure Tone = "unsure"
)

// DiffTone is the tone of one line of a diff.
func DiffTone(line string) Tone {
	switch {
	case strings.HasPrefix(line, "+"):
		return Good
	case strings.HasPrefix(line, "-"):
		return Bad
	case strings.HasPrefix(line, "@"):
		return Faint
	default:
		return Plain
	}
}

// Filled leaves out the sections that would be a heading alone.
func Filled(sections []Section) []Section {
	return slices.DeleteFunc(sections, func(s Section) bool {
		return len(s.Paragraphs) == 0 && len(s.List) == 0 && len(s.Table.Rows) == 0
	})
}

// VerdictLine is the verdict with its summary.
func (d Document) VerdictLine() string {
	if d.Verdict == "" || d.Summary == "" {
		return d.Verdict + d.Summary
	}
	return d.Verdict + ": " + d.Summary
}
