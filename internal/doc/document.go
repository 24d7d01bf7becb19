// Package doc writes a short document for a terminal, or as Markdown, JUnit or a page.
// Whatever it is given stays text, and never acts as markup or as a terminal's command.
//
// It knows nothing of gates or canaries, and hides nothing: package scrub does that.
package doc

import (
	"slices"
	"strings"
)

// Document is a short report that renders to a terminal, to Markdown and to a page. It answers first, and then
// explains. Every string in it is plain text. It hides nothing: see [Document.Scrubbed].
type Document struct {
	// Answer is a few words in the reader's terms, such as "Do not switch.", and Because the sentence after them.
	// A document that only lists things has neither, and opens with its Title.
	Answer, Because string
	// Tone is the answer's: Good, Unsure, Bad or Plain.
	Tone    Tone
	Next    Step
	Notices []string
	Reasons []Reason

	Title string
	// Verdict is the word that programs know the answer by, and Summary the rest of its line.
	Verdict, Summary string
	Sections         []Section
}

// Reason is one ground for the answer.
type Reason struct {
	Text string
	// Link leads to the evidence, if there is any to show.
	Link Link
}

// Link is made by the program. Its address is never a user's or a model's text.
type Link struct{ Text, Address string }

// Section shows the parts that it has, in this order.
type Section struct {
	Heading    string
	Paragraphs []string
	List       []string
	Reasons    []Reason
	// Quotes stand side by side on a wide page.
	Quotes []Quote
	Table  Table
	// Caption is small print, such as a table's legend.
	Caption string
	// Command is never wrapped, so that it can be copied.
	Command string
}

// Quote is someone's text, shown with its own line ends.
type Quote struct{ Label, Text string }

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
		return len(s.Paragraphs)+len(s.List)+len(s.Reasons)+len(s.Quotes)+len(s.Table.Rows) == 0
	})
}

// VerdictLine is the verdict with its summary.
func (d Document) VerdictLine() string {
	if d.Verdict == "" || d.Summary == "" {
		return d.Verdict + d.Summary
	}
	return d.Verdict + ": " + d.Summary
}

// FirstLine is the answer with its sentence, or else the title.
func (d Document) FirstLine() string {
	if d.Answer == "" {
		return d.Title
	}
	return strings.TrimSpace(d.Answer + " " + d.Because)
}

// ReasonsOf makes reasons that have no link.
func ReasonsOf(texts []string) []Reason {
	var reasons []Reason
	for _, text := range texts {
		reasons = append(reasons, Reason{Text: text})
	}
	return reasons
}
