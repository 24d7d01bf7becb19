package hooksuite

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// reportFile is where, under a root, every run leaves its report.
const reportFile = stressFolder + "/STRESS-REPORT.md"

// Renderers lays a report out in each format. With failuresOnly, the text leaves out the fixtures that passed.
func Renderers(report *schemas.HookReport, failuresOnly bool) doc.Renderers {
	return doc.Renderers{
		Text:     doc.Infallible(func(w io.Writer) { writeText(w, report, failuresOnly) }),
		JSON:     doc.StoredJSON(report),
		Markdown: document(report).Markdown,
		JUnit:    func(w io.Writer) error { return writeJUnit(w, report) },
	}
}

// SaveReport writes a report as Markdown, beside the fixtures under root.
func SaveReport(root string, report *schemas.HookReport) error {
	var page bytes.Buffer
	if err := document(report).Markdown(&page); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, reportFile), page.Bytes(), 0o644)
}

func verdict(passed bool) (string, doc.Tone) {
	if passed {
		return "PASS", doc.Good
	}
	return "FAIL", doc.Bad
}

func summary(report *schemas.HookReport) string {
	text := fmt.Sprintf("%d passed, %d failed", report.Passed, report.Failed)
	if len(report.LeftOut) > 0 {
		text += fmt.Sprintf(", with --hook leaving out %d of the hooks", len(report.LeftOut))
	}
	return text
}

// document lists every verdict. It leaves out what hooks printed, so that two runs give the same bytes.
func document(report *schemas.HookReport) doc.Document {
	table := doc.Table{Heading: []string{"Verdict", "Fixture", "Result"}}
	for _, f := range report.Fixtures {
		word, tone := verdict(f.Passed)
		table.Rows = append(table.Rows, doc.Row{Tone: tone, Cells: []string{word, f.Hook + "/" + f.Name, f.Detail}})
	}
	section := doc.Section{Table: table}
	if len(report.LeftOut) > 0 {
		section.Caption = "Not run: " + strings.Join(report.LeftOut, ", ")
	}
	page := opening(report)
	page.Title = "Hook stress report"
	page.Verdict, _ = verdict(report.Failed == 0)
	page.Summary = summary(report)
	page.Notices = report.Warnings
	page.Sections = []doc.Section{section}
	return page
}

// opening has the answer and the next step alone.
func opening(report *schemas.HookReport) doc.Document {
	_, tone := verdict(report.Failed == 0)
	return doc.Document{
		Answer:  report.Answer,
		Because: report.Because,
		Tone:    tone,
		Next:    doc.Step{Advice: report.Next.Advice},
	}
}

func writeText(w io.Writer, report *schemas.HookReport, failuresOnly bool) {
	terminal := doc.NewTerminal(w)
	terminal.Opening(opening(report))
	terminal.Blank()
	for _, f := range report.Fixtures {
		if f.Passed && failuresOnly {
			continue
		}
		word, tone := verdict(f.Passed)
		terminal.Line(tone, fmt.Sprintf("%s  %s/%s (%s)", word, f.Hook, f.Name, f.Detail))
		terminal.Block("      ", f.Output)
	}
	word, tone := verdict(report.Failed == 0)
	terminal.Line(tone, fmt.Sprintf("%s: %s; report in %s", word, summary(report), reportFile))
}

// writeJUnit writes a test suite for each hook. A hook's fixtures stand together in the report.
func writeJUnit(w io.Writer, report *schemas.HookReport) error {
	var suites []doc.Suite
	for _, f := range report.Fixtures {
		testCase := doc.Case{Name: f.Name, Message: f.Detail, Detail: f.Output}
		if !f.Passed {
			testCase.Outcome = doc.Failed
		}
		if len(suites) == 0 || suites[len(suites)-1].Name != f.Hook {
			suites = append(suites, doc.Suite{Name: f.Hook})
		}
		last := &suites[len(suites)-1]
		last.Cases = append(last.Cases, testCase)
	}
	return doc.WriteJUnit(w, "migrate hooks", suites)
}
