package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/audit/author"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/drafting/modelwriter"
	"github.com/vaultgate/migrate/internal/run"
)

func newFixturesUpgradeCommand() *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:   "upgrade DIR --context DIR --out DIR",
		Short: "Copy old-format fixtures with repairs, and list what needs a person",
		Example: "  migrate fixtures upgrade fixtures --context context --out upgraded\n" +
			"  migrate fixtures upgrade old --context context --out new --author MODEL --harness claude",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := require(cmd, "out"); err != nil {
				return err
			}
			o.author.model = chooseAuthor(o.author.model, "")
			return o.withWorkspace(cmd, args, o.upgrade)
		},
	}
	o.register(cmd.Flags())
	o.author.register(cmd.Flags(), "the `model` that repairs what needs judgement")
	cmd.Flags().StringVar(&o.out, "out", "", "a new `folder` for the copies")
	return cmd
}

func (o *auditOptions) upgrade(
	ctx context.Context, cmd *cobra.Command, workspace *adapter.Workspace, suite *fixtures.Suite,
) error {
	var writer modelwriter.Writer
	if o.author.model != "" { // A mistake in its flags comes to light before the folder is taken.
		var err error
		writer, err = o.author.open(cmd, o.validations.Timeout, o.validations.Variables)
		if err != nil {
			return err
		}
		defer writer.Workspace.Close()
		if err := writer.Workspace.Follow(suite.Context); err != nil {
			return err
		}
		run.Console{Messages: cmd.ErrOrStderr()}.AnnounceReachOf(writer.Workspace)
	}
	repairs, err := author.Upgrade(ctx, workspace, suite, o.out)
	if err != nil {
		return err
	}
	out := doc.NewTerminal(cmd.OutOrStdout())
	for _, repair := range repairs {
		out.Wrap(doc.Good, "repaired ", repair)
	}
	copies, found, err := o.checkCopies(ctx, workspace, suite)
	if err != nil {
		return err
	}
	count := len(repairs)
	if o.author.model != "" {
		mended, err := repairByModel(ctx, writer, suite, copies, found, out)
		if err != nil {
			return err
		}
		count += mended
		_, found, err = o.checkCopies(ctx, workspace, suite)
		if err != nil {
			return err
		}
	}
	out.Wrap(doc.Strong, "",
		fmt.Sprintf("Copied to %s, with repairs: %d. Any problem below needs a person.", o.out, count))
	out.Blank()
	found.Show(out)
	if o.author.model == "" && !found.Clean {
		doc.NewTerminal(cmd.ErrOrStderr()).Line(doc.Faint, "A model can try the rest: add --author MODEL --harness NAME.")
	}
	return nil
}

func (o *auditOptions) checkCopies(
	ctx context.Context, workspace *adapter.Workspace, original *fixtures.Suite,
) (*fixtures.Suite, *audit.Report, error) {
	sources := fixtures.Sources{Suite: o.out, Context: original.ContextName, Policy: original.PolicyName}
	copies, err := fixtures.LoadSuite(sources, harnesses.Files())
	if err != nil {
		return nil, nil, err
	}
	found, err := audit.Check(ctx, workspace, copies)
	return copies, found, err
}

// repairByModel has the author mend what was found in the copies, and counts those that it made clean.
func repairByModel(
	ctx context.Context, writer modelwriter.Writer, original, copies *fixtures.Suite, found *audit.Report,
	out *doc.Terminal,
) (int, error) {
	if len(found.Problems) > 0 { // They are the suite's, which no repair of a fixture can mend.
		return 0, errors.New(found.Problems[0].Text + "; " + found.Problems[0].Try)
	}
	tried, stopped := writer.Repair(ctx, copies, found, newRefusals(original, copies))
	mended, err := applyRepairs(tried, writer.Model, out)
	if err := errors.Join(stopped, err); err != nil {
		return 0, fmt.Errorf("%w\nthe copies are in %s; to go on, upgrade that folder into a new one", err, copies.Name)
	}
	return mended, nil
}

// applyRepairs replaces each copy that the model made clean, and counts them.
func applyRepairs(repairs []modelwriter.Repair, model string, out *doc.Terminal) (count int, err error) {
	for _, repair := range repairs {
		if repair.Files == nil {
			out.Wrap(doc.Unsure, "left ", fmt.Sprintf("%s as it was, since %s's last try had a fault: %s",
				repair.ID, model, repair.Faults[0]))
			continue
		}
		if err := author.ReplaceCopy(repair.Source, repair.Files); err != nil {
			return count, err
		}
		count++
		out.Wrap(doc.Good, "repaired ", fmt.Sprintf("%s, by %s:", repair.ID, model))
		for _, change := range repair.Changes {
			out.Wrap(doc.Plain, "  - ", change)
		}
	}
	return count, nil
}

// newRefusals gives the ids of the copies in which a tool is expected to refuse, where the original's was not.
func newRefusals(original, copies *fixtures.Suite) (ids []string) {
	refusals := map[string]int{}
	for _, fixture := range original.Fixtures {
		refusals[fixture.ID] = countRefusals(fixture)
	}
	for _, fixture := range copies.Fixtures {
		if countRefusals(fixture) > refusals[fixture.ID] {
			ids = append(ids, fixture.ID)
		}
	}
	return ids
}

func countRefusals(fixture *fixtures.Fixture) (count int) {
	for _, validation := range fixture.Expected.RequiredValidations {
		if validation.ExitCode != 0 {
			count++
		}
	}
	return count
}
