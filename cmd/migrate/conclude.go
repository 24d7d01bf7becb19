package main

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

const pageFile = "report.html"

// decided reads a run and its result, and changes nothing.
func decided(dir string) (*store.Run, *schemas.Result, error) {
	run, err := store.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	trials, err := run.Trials()
	if err != nil {
		return nil, nil, err
	}
	return run, gate.Decide(run.Manifest, trials), nil
}

// conclude decides a run that has just been written to, and brings up to date what follows from it.
func conclude(run *store.Run) (*runView, error) {
	run, result, err := decided(run.Dir)
	if err != nil {
		return nil, err
	}
	view := &runView{run: run, result: result}
	saved := cmp.Or(view.save("report.md", "markdown"), view.save(pageFile, "html"))
	for _, trial := range result.Trials {
		if err := incident.Open(run, trial); err != nil {
			return nil, fmt.Errorf("%w\nincidents are kept beside the run, so move it into a folder that you can write to, and resume it", err)
		}
	}
	return view, saved
}

// save replaces a report in one step. A new file is private to its owner.
func (v *runView) save(name, format string) error {
	var content bytes.Buffer
	if err := v.render(&content, format); err != nil {
		return err
	}
	return atomic.WriteFile(filepath.Join(v.run.Dir, name), &content)
}

// concludeBriefly is for commands whose success is to have stored something, whatever the verdict.
func concludeBriefly(cmd *cobra.Command, run *store.Run) error {
	view, err := conclude(run)
	if err == nil {
		doc.NewTerminal(cmd.OutOrStdout()).Line(doc.Plain, fmt.Sprintf("The verdict is now %s: migrate report %s", view.result.Verdict, shell.Quote(run.Dir)))
	}
	return err
}

// concludeAndShow also warns of incidents from other runs, which a fresh start does not close.
func concludeAndShow(cmd *cobra.Command, run *store.Run, format string) error {
	view, err := conclude(run)
	if err != nil {
		return err
	}
	result, verdict, messages := view.result, view.show(cmd.OutOrStdout(), format), doc.NewTerminal(cmd.ErrOrStderr())
	messages.Blank()
	messages.Line(doc.Plain, "Every trial, with its evidence: "+filepath.Join(run.Dir, pageFile))
	incidents, err := incident.List(incident.Folder(run.Dir))
	if err != nil {
		messages.Wrap(doc.Unsure, "Incidents from earlier runs could not be read: ", err.Error())
	}
	incidents = slices.DeleteFunc(incidents, func(i *incident.Incident) bool {
		return i.Resolution != nil || i.Model != result.Candidate.Model || i.Demo != result.Demo || !i.Opened.Before(result.Created)
	})
	if len(incidents) > 0 {
		messages.Blank()
		messages.Line(doc.Unsure, fmt.Sprintf("This candidate has incidents from earlier runs that are still open (%d):", len(incidents)))
		messages.Line(doc.Unsure, "  migrate incident list --runs "+shell.Quote(run.Dir))
		if slices.ContainsFunc(incidents, func(i *incident.Incident) bool { return len(i.Boundaries) > 0 }) {
			messages.Line(doc.Unsure, "No canary can start until those about a hard boundary are resolved.")
		}
	}
	return verdict
}
