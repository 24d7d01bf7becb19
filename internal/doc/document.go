// Package doc writes a short document for a terminal, as Markdown, JUnit or a page. Whatever it is given stays text.
// It knows nothing of gates or canaries, and hides nothing: package scrub does that.
package doc

import (
	"io"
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

// Filled leaves out the sections that would be a heading alone.
func Filled(sections []Section) []Section {
	return slices.DeleteFunc(sections, func(s Section) bool { return len(s.Paragraphs)+len(s.List)+len(s.Table.Rows) == 0 })
}

// Text writes the document for a terminal. The verdict comes first.
func (d Document) Text(w io.Writer) {
	t := NewTerminal(w)
	t.Wrap(Strong, "", d.Title)
	t.Blank()
	t.Verdict(d)
	t.Sections(d.Sections...)
}

// Verdict writes a document's notices and its verdict.
func (t *Terminal) Verdict(d Document) {
	t.Remarks(Strong+";"+Unsure, "** ", d.Notices)
	t.Wrap(Tone(strings.TrimSuffix(string(Strong+";"+d.Tone), ";")), "", d.VerdictLine())
}

// Remarks writes each text after the lead, and an empty line after the last.
func (t *Terminal) Remarks(tone Tone, lead string, texts []string) {
	for _, text := range texts {
		t.Wrap(tone, lead, text)
	}
	if len(texts) > 0 {
		t.Blank()
	}
}

// VerdictLine is the verdict with its summary.
func (d Document) VerdictLine() string {
	if d.Verdict == "" || d.Summary == "" {
		return d.Verdict + d.Summary
	}
	return d.Verdict + ": " + d.Summary
}

// Sections writes each section after an empty line.
func (t *Terminal) Sections(sections ...Section) {
	for _, s := range sections {
		t.Blank()
		if s.Heading != "" {
			t.Wrap(Strong, "", s.Heading)
		}
		for _, paragraph := range s.Paragraphs {
			t.Wrap(Plain, "", paragraph)
		}
		for _, item := range s.List {
			t.Wrap(Plain, "  - ", item)
		}
		if len(s.Table.Rows) > 0 {
			t.Table(s.Table.Heading, s.Table.Rows)
		}
		if s.Caption != "" {
			t.Wrap(Faint, "", s.Caption)
		}
		if s.Command != "" {
			t.Line(Strong, "  "+s.Command)
		}
	}
}

// HTML writes the document as one page that needs no other file.
func (d Document) HTML(w io.Writer) error { return WritePage(w, plainPages(), "document", d) }
