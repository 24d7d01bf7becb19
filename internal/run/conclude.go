package run

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/textfile"
)

// markdownFile is the report that a run keeps beside its page.
const markdownFile = "report.md"

// Conclude decides a gate's run that has just been written to, saves its reports and opens its incidents.
func Conclude(run *store.Run) (*Outcome, error) {
	outcome, err := Read(run.Dir)
	if err != nil {
		return nil, err
	}
	// A failure gets its incident even if the reports cannot be saved.
	notSaved := SaveReports(run, outcome.Renderers())
	for _, trial := range outcome.Result.Trials {
		if err := incident.Open(outcome.Run, trial); err != nil {
			return nil, fmt.Errorf("%w\nincidents are kept beside the run, "+
				"so move it into a folder that you can write to, and resume it", err)
		}
	}
	if notSaved != nil {
		return outcome, notSaved
	}
	return outcome, refreshTable(run.Dir)
}

// SaveReports replaces the reports that a run keeps, each in one step.
// One that cannot be saved does not leave the other showing an older verdict.
func SaveReports(run *store.Run, renderers doc.Renderers) error {
	markdownErr := saveReport(filepath.Join(run.Dir, markdownFile), renderers.Markdown)
	pageErr := saveReport(filepath.Join(run.Dir, report.PageFile), renderers.HTML)
	if markdownErr != nil {
		return markdownErr
	}
	return pageErr
}

func saveReport(path string, render doc.Renderer) error {
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	return textfile.Replace(path, &content)
}

// EarlierIncidents lists the candidate's open incidents from other runs, which a fresh start does not close.
func (o *Outcome) EarlierIncidents() ([]*incident.Incident, error) {
	all, err := incident.List(incident.Folder(o.Run.Dir))
	if err != nil {
		return nil, err
	}
	var open []*incident.Incident
	for _, i := range all {
		sameCandidate := i.Model == o.Result.Candidate.Model && i.Demo == o.Result.Demo
		if sameCandidate && i.Resolution == nil && i.Opened.Before(o.Result.Created) {
			open = append(open, i)
		}
	}
	return open, nil
}
