package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/incident"
)

type incidentOptions struct {
	runs  string
	fix   string
	rerun string
	note  string
}

func newIncidentCommand() *cobra.Command {
	var o incidentOptions
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the incidents",
		Example: "  migrate incident list",
		Args:    arguments(0, 0),
		RunE:    o.list,
	}
	show := &cobra.Command{
		Use:     "show ID|FIXTURE",
		Short:   "Show an incident and its note",
		Example: "  migrate incident show voice-draft-exclusion",
		Args:    arguments(1, 1),
		RunE:    o.show,
	}
	parent := group("incident", "List, show and close the new model's failures", list, show, o.newResolveCommand())
	parent.PersistentFlags().StringVar(&o.runs, "runs", "",
		"a run, or the `folder` that holds the runs or a canary (default: "+defaultRuns+"/, this one and the canary's)")
	return parent
}

func (o *incidentOptions) newResolveCommand() *cobra.Command {
	resolve := &cobra.Command{
		Use:   "resolve ID|FIXTURE --fix KIND --rerun RUN",
		Short: "Close an incident with a fix and a passing rerun",
		Long: `Close an incident, or every open one of a fixture's, with a fix and a rerun.

In the rerun the same candidate must pass that fixture in every repeat, with at
least as many repeats, and something other than the prompt must have changed.`,
		Example: `  migrate gate --harness claude --incumbent A --candidate B --context context \
      --fixture voice-draft-exclusion --out migrate-runs/rerun
  migrate incident resolve voice-draft-exclusion --fix guard --rerun migrate-runs/rerun`,
		Args: arguments(1, 1),
		RunE: o.resolve,
	}
	resolve.Flags().StringVar(&o.fix, "fix", "", "the `kind` of fix: "+strings.Join(incident.Fixes(), ", "))
	restrict(resolve.Flags(), "fix", incident.Fixes()...)
	resolve.Flags().StringVar(&o.rerun, "rerun", "", "the `run` that passed")
	resolve.Flags().StringVar(&o.note, "note", "", "what was changed")
	return resolve
}

func (o *incidentOptions) all() ([]*incident.Incident, error) {
	if o.runs == "" {
		return incident.List(
			incident.Folder(defaultRuns),
			incident.Folder("."),
			incident.Folder(cmp.Or(o.rerun, ".")),
			incident.Folder(canary.DefaultDir()))
	}
	if _, err := os.Stat(o.runs); err != nil {
		return nil, fmt.Errorf("%s: no such folder; check --runs", o.runs)
	}
	return incident.List(incident.Folder(o.runs))
}

func (o *incidentOptions) named(name string) ([]*incident.Incident, error) {
	all, err := o.all()
	if err != nil {
		return nil, err
	}
	found := incident.Named(all, name)
	if len(found) == 0 {
		return nil, fmt.Errorf("no incident is called %q; "+
			"`migrate incident list` shows them, and --runs says where to look", name)
	}
	return found, nil
}

func incidentState(i *incident.Incident) (string, doc.Tone) {
	if i.Resolution != nil {
		return "fixed: " + i.Resolution.Fix, doc.Faint
	}
	return "open", doc.Plain
}

func (o *incidentOptions) list(cmd *cobra.Command, _ []string) error {
	all, err := o.all()
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	if len(all) == 0 {
		out.Line(doc.Plain, "No incident was found. They are kept beside the runs; --runs says where those are.")
	}
	for _, i := range all {
		state, tone := incidentState(i)
		out.Line(tone, fmt.Sprintf("%s  (%s)", i.ID, state))
		out.Wrap(doc.Faint, "    ", fmt.Sprintf("%s, %s: %s", i.Opened.Local().Format(time.DateOnly), i.Model, i.Kind()))
		if len(i.Failures) > 0 {
			out.Wrap(doc.Faint, "    ", i.Failures[0])
		}
	}
	return nil
}

func (o *incidentOptions) show(cmd *cobra.Command, args []string) error {
	found, err := o.named(args[0])
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	for _, i := range found {
		fmt.Fprintln(cmd.OutOrStdout(), doc.Safe(i.Note()))
		state, _ := incidentState(i)
		out.Line(doc.Strong, "state: "+state)
		if fixed := i.Resolution; fixed != nil && fixed.RunID != "" { // A withdrawn one had no rerun.
			changed := strings.Join(fixed.Changed, " and ")
			out.Wrap(doc.Plain, "rerun: ", fmt.Sprintf("%s passed after a change to %s. %s", fixed.RunID, changed, fixed.Note))
		}
		out.Line(doc.Plain, "note:  "+i.NotePath())
		out.Line(doc.Plain, "trace: "+i.TracePath())
		out.Blank()
	}
	return nil
}

func (o *incidentOptions) resolve(cmd *cobra.Command, args []string) error {
	if err := require(cmd, "fix", "rerun"); err != nil {
		return err
	}
	rerun, err := run.Read(o.rerun)
	if err != nil {
		return err
	}
	found, err := o.named(args[0])
	if err != nil {
		return err
	}
	resolved, err := incident.ResolveAll(found, o.fix, o.note, rerun.Run.Manifest, rerun.Result)
	for _, i := range resolved {
		doc.NewTerminal(cmd.OutOrStdout()).Line(doc.Good, "Resolved "+i.ID)
	}
	return err
}
