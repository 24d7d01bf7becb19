package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/ab"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run"
	"github.com/vaultgate/migrate/internal/run/incident"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// eitherOutcome is that of a command that works on both kinds of run. One field is nil.
type eitherOutcome struct {
	gate *run.Outcome
	ab   *ab.Outcome
}

func concludeEither(stored *store.Run) (outcome eitherOutcome, err error) {
	if stored.Manifest.AB != nil {
		outcome.ab, err = ab.Conclude(stored)
	} else {
		outcome.gate, err = run.Conclude(stored)
	}
	return outcome, err
}

// showGate prints a gate's result, and returns its verdict as an exit status.
func showGate(cmd *cobra.Command, outcome *run.Outcome, format doc.Format) error {
	if err := outcome.Renderers().Write(cmd.OutOrStdout(), format); err != nil {
		return err
	}
	return statusOf(outcome.Result.Verdict)
}

// statusOf gives a gate's verdict as an exit status.
func statusOf(verdict schemas.Verdict) error {
	switch verdict {
	case schemas.Reject:
		return failed
	case schemas.Hold:
		return held
	}
	return nil
}

// showAB prints an A/B result, and returns its verdict as an exit status.
func showAB(cmd *cobra.Command, outcome *ab.Outcome, format doc.Format) error {
	if err := outcome.Renderers().Write(cmd.OutOrStdout(), format); err != nil {
		return err
	}
	return abStatus(outcome.Verdict())
}

// showConcluded is showGate for a run that was just written to. It also says where to look next.
func showConcluded(cmd *cobra.Command, outcome *run.Outcome, format doc.Format) error {
	open, unreadable := outcome.EarlierIncidents()
	if format == doc.Text {
		outcome.Result.Next = nextHere(cmd, outcome, open)
	}
	status := showGate(cmd, outcome, format)
	messages := doc.NewTerminal(cmd.ErrOrStderr())
	messages.Blank()
	messages.Line(doc.Plain, "Every trial, with its evidence: "+filepath.Join(outcome.Run.Dir, report.PageFile))
	warnOfEarlierIncidents(messages, outcome, open, unreadable)
	return status
}

// nextHere fits the next step to what the run cannot know: the incidents beside it, and the vault that was named.
func nextHere(cmd *cobra.Command, outcome *run.Outcome, open []*incident.Incident) schemas.Next {
	next := outcome.Result.Next
	barring := slices.IndexFunc(open, barsCanary)
	if outcome.Result.Verdict == schemas.Promote && !outcome.Result.Demo && barring >= 0 {
		return schemas.Next{
			Advice: "Before a canary can start, close the incident from an earlier run. " +
				"Say what you fixed: " + phrase.List(incident.Fixes(), "or") + ".",
			Command: "migrate incident resolve " + shell.Quote(open[barring].ID) + " --fix FIX --rerun " +
				schemas.RunPlaceholder + " --note TEXT",
		}
	}
	if cmd.Flags().Changed("vault") {
		vault := cmd.Flag("vault").Value.String()
		next.Command = strings.Replace(next.Command, schemas.VaultPlaceholder, shell.Quote(vault), 1)
	}
	return next
}

func barsCanary(i *incident.Incident) bool { return len(i.Boundaries) > 0 }

func warnOfEarlierIncidents(messages *doc.Terminal, outcome *run.Outcome, open []*incident.Incident, unreadable error) {
	if unreadable != nil {
		messages.Wrap(doc.Unsure, "Incidents from earlier runs could not be read: ", unreadable.Error())
	}
	if len(open) == 0 {
		return
	}
	messages.Blank()
	messages.Line(doc.Unsure,
		fmt.Sprintf("This candidate has incidents from earlier runs that are still open (%d):", len(open)))
	messages.Line(doc.Unsure, "  migrate incident list --runs "+shell.Quote(outcome.Run.Dir))
	if slices.ContainsFunc(open, barsCanary) {
		messages.Line(doc.Unsure, "No canary can start until those about a hard boundary are resolved.")
	}
}

// showVerdictLine is for commands whose success is to have stored something, whatever the verdict.
func showVerdictLine(cmd *cobra.Command, outcome *run.Outcome) {
	line := fmt.Sprintf("The verdict is now %s. To see why: migrate report %s",
		outcome.Result.Verdict, shell.Quote(outcome.Run.Dir))
	doc.NewTerminal(cmd.OutOrStdout()).Line(doc.Plain, line)
}
