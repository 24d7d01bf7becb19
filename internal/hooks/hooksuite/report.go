package hooksuite

import (
	"fmt"
	"io"
	"strings"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/schemas"
)

// ReportFile is written in Folder by every run.
const ReportFile = "STRESS-REPORT.md"

func verdict(passed bool) (string, doc.Tone) {
	if passed {
		return "PASS", doc.Good
	}
	return "FAIL", doc.Bad
}

// Document lists every verdict. It leaves out what hooks printed, so that two runs give the same bytes.
func Document(r *schemas.HookReport) doc.Document {
	d := doc.Document{Title: "Hook stress report", Summary: fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed), Notices: r.Warnings}
	d.Verdict, d.Tone = verdict(r.Failed == 0)
	table := doc.Table{Heading: []string{"Verdict", "Fixture", "Result"}}
	for _, f := range r.Fixtures {
		word, tone := verdict(f.Passed)
		table.Rows = append(table.Rows, doc.Row{Tone: tone, Cells: []string{word, f.Hook + "/" + f.Name, f.Detail}})
	}
	d.Sections = []doc.Section{{Table: table}}
	if len(r.LeftOut) > 0 {
		d.Summary += fmt.Sprintf(", with --hook leaving out %d of the hooks", len(r.LeftOut))
		d.Sections[0].Caption = "Not run: " + strings.Join(r.LeftOut, ", ")
	}
	return d
}

// Text writes a line for each fixture, or for each failure alone, and then the summary.
func Text(w io.Writer, r *schemas.HookReport, failuresOnly bool) {
	t := doc.NewTerminal(w)
	for _, f := range r.Fixtures {
		if word, tone := verdict(f.Passed); !f.Passed || !failuresOnly {
			t.Line(tone, fmt.Sprintf("%s  %s/%s (%s)", word, f.Hook, f.Name, f.Detail))
			t.Block("      ", f.Output)
		}
	}
	d := Document(r)
	t.Line(d.Tone, fmt.Sprintf("%s: %s; report in %s/%s", d.Verdict, d.Summary, Folder, ReportFile))
}

// JUnit writes a test suite for each hook.
func JUnit(w io.Writer, r *schemas.HookReport) error {
	var suites []doc.Suite
	for _, f := range r.Fixtures {
		if len(suites) == 0 || suites[len(suites)-1].Name != f.Hook {
			suites = append(suites, doc.Suite{Name: f.Hook})
		}
		c, suite := doc.Case{Name: f.Name, Message: f.Detail, Detail: f.Output}, &suites[len(suites)-1]
		if !f.Passed {
			c.Outcome = doc.Failed
		}
		suite.Cases = append(suite.Cases, c)
	}
	return doc.WriteJUnit(w, "migrate hooks", suites)
}
