package run

import (
	"io"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Table is the outcome of a gate with several candidates.
type Table struct {
	Dir      string
	Outcomes []*Outcome
}

// ReadTable decides the run of each candidate in dir, and changes nothing.
func ReadTable(dir string) (*Table, error) {
	runs, err := store.CandidateRuns(dir)
	if err != nil {
		return nil, err
	}
	table := &Table{Dir: dir}
	for _, run := range runs {
		outcome, err := Read(run)
		if err != nil {
			return nil, err
		}
		table.Outcomes = append(table.Outcomes, outcome)
	}
	return table, nil
}

// refreshTable keeps the saved table from showing an older verdict, if the run in dir is one of several candidates'.
func refreshTable(dir string) error {
	parent := filepath.Join(dir, "..")
	runs, _ := store.CandidateRuns(parent) // Most runs have no such parent.
	isMissing := func(run string) bool { return !store.Exists(run) }
	if len(runs) == 0 || slices.ContainsFunc(runs, isMissing) {
		return nil
	}
	table, err := ReadTable(parent)
	if err != nil {
		return err
	}
	return SaveReports(&store.Run{Dir: parent}, table.Renderers())
}

// Verdict is promote only if every candidate is promoted, and reject if any is rejected.
func (t *Table) Verdict() schemas.Verdict { return t.candidates().Verdict }

func (t *Table) candidates() report.Candidates {
	var all []report.Candidate
	for _, outcome := range t.Outcomes {
		all = append(all, report.Candidate{Run: filepath.Base(outcome.Run.Dir), Result: outcome.Result})
	}
	return report.NewCandidates(all)
}

// Renderers shows the table in each format. The page holds no evidence, and is as safe to share as the Markdown.
func (t *Table) Renderers() doc.Renderers {
	candidates := t.candidates()
	return doc.Renderers{
		Text:     doc.Infallible(func(w io.Writer) { candidates.Text(w, t.Dir) }),
		JSON:     doc.PlainJSON(candidates),
		Markdown: t.shared(report.SharedCandidates.Markdown),
		JUnit:    t.shared(report.SharedCandidates.JUnit),
		HTML:     t.shared(report.SharedCandidates.HTML),
	}
}

func (t *Table) shared(render func(report.SharedCandidates, io.Writer) error) doc.Renderer {
	return func(w io.Writer) error {
		var private []string
		for _, outcome := range t.Outcomes {
			if err := outcome.readInputs(); err != nil {
				return err
			}
			private = append(private, outcome.private...)
		}
		shared, err := t.candidates().Share(private)
		if err != nil {
			return err
		}
		return render(shared, w)
	}
}
