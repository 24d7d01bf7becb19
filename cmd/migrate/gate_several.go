package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run"
)

// runSeveral is the gate of several candidates. With none given, they are those in the gate's folder.
func (o *gateOptions) runSeveral(cmd *cobra.Command, candidates []run.ArmSpec) error {
	if o.spec.Recheck != "" {
		return errors.New("--recheck checks one model, in a new folder; give at most one --candidate, and leave out --out")
	}
	if o.spec.Dir == "" {
		o.spec.Dir = run.NewDir(defaultRuns)
	}
	specs, err := o.completeEach(cmd, candidates)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	if o.dryRun {
		previews, err := run.PreviewSeveral(ctx, o.spec.Dir, specs, newConsole(cmd))
		if err != nil {
			return err
		}
		return o.showPreview(cmd, doc.Infallible(previews.Text), doc.PlainJSON(previews))
	}
	table, err := run.GateSeveral(ctx, o.spec.Dir, specs, newConsole(cmd))
	if err != nil {
		return err
	}
	status := showTable(cmd, table, o.format)
	for _, outcome := range table.Outcomes {
		open, unreadable := outcome.EarlierIncidents()
		warnOfEarlierIncidents(doc.NewTerminal(cmd.ErrOrStderr()), outcome, open, unreadable)
	}
	return status
}

// completeEach gives each candidate the spec that a gate of its own would have, in its folder.
func (o *gateOptions) completeEach(cmd *cobra.Command, candidates []run.ArmSpec) ([]*run.Spec, error) {
	dirs, err := run.CandidateDirs(o.spec.Dir, candidates)
	if err != nil {
		return nil, err
	}
	var specs []*run.Spec
	for i, dir := range dirs {
		own := *o
		own.spec.Dir = dir
		if len(candidates) > 0 {
			own.spec.SetCandidate(candidates[i])
		}
		if err := own.complete(cmd); err != nil {
			return nil, err
		}
		if own.spec.Recheck != "" {
			return nil, fmt.Errorf("--candidate %s is the incumbent itself; check it alone, with --recheck", own.spec.Candidate)
		}
		specs = append(specs, &own.spec)
	}
	return specs, nil
}

// showTable prints the candidates' results, and returns their joint verdict as an exit status.
func showTable(cmd *cobra.Command, table *run.Table, format doc.Format) error {
	if err := table.Renderers().Write(cmd.OutOrStdout(), format); err != nil {
		return err
	}
	return statusOf(table.Verdict())
}
