package run

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// Console is where a run tells its user what is happening.
type Console struct {
	Messages io.Writer
	// ResumeCommand is the line to type to go on with the run in dir.
	ResumeCommand func(dir string, stopped StopKind) string
}

// Terminal writes to Messages.
func (c Console) Terminal() *doc.Terminal { return doc.NewTerminal(c.Messages) }

// AnnounceReach says, before any trial starts, what trials go without and what they can reach unasked.
func (c Console) AnnounceReach(manifest *schemas.Manifest, workspace *adapter.Workspace) {
	messages := c.Terminal()
	if len(manifest.LeftOut) > 0 {
		servers := strings.Join(manifest.LeftOut, ", ")
		messages.Wrap(doc.Unsure, "Left out: ", "the vault's MCP servers ("+servers+"), which could reach your real notes. "+
			"Name one that works on the trial's own copy with --allow-mcp NAME.")
	}
	open := workspace.LeftOpen()
	if len(open) > 0 && !manifest.Demo {
		messages.Wrap(doc.Unsure, "Still open to a trial: ", strings.Join(open, "; ")+".")
	}
}

func (c Console) announceStop(dir string, stop *Stop) {
	const advice = "The run keeps its limit. To go on, add %s with a higher figure."
	messages := c.Terminal()
	messages.Wrap(doc.Unsure, "Stopped: ", stop.Reason)
	messages.Line(doc.Plain, "To resume: "+c.ResumeCommand(dir, stop.Kind))
	switch stop.Kind {
	case CostLimit:
		messages.Line(doc.Plain, fmt.Sprintf(advice, "--max-cost"))
	case TokenLimit:
		messages.Line(doc.Plain, fmt.Sprintf(advice, "--max-tokens"))
	}
}

// Trials is how a job's slots are filled.
type Trials struct {
	Attempter
	// Remote means that a vendor serves them.
	Remote bool
	// Stored is told of each attempt once it is stored, one at a time.
	Stored func(*schemas.Trial)
}

// MaySpend counts calls that were made beside the trials, and reports whether the run may spend more.
type MaySpend func(calls []schemas.Call) bool

// Fill runs the open slots of a locked run, and shows its progress. An orderly stop is no error.
func Fill(ctx context.Context, run *store.Run, spec *Spec, trials Trials, console Console) (MaySpend, error) {
	stored, err := run.Trials() // Only now, under the lock, is the list certain.
	if err != nil {
		return nil, err
	}
	open := pending(run.Manifest, stored)
	console.Terminal().Line(doc.Plain, fmt.Sprintf("Running %d trials into %s", len(open), run.Dir))
	progress := report.StartProgress(console.Messages, len(open))
	r := &runner{
		Pace:        spec.Pace,
		Attempter:   trials.Attempter,
		run:         run,
		remote:      trials.Remote,
		limitRaised: spec.limitRaised,
		observe: func(trial *schemas.Trial, final bool) {
			trials.Stored(trial)
			progress.Observe(trial, final)
		},
	}
	stop, err := r.fill(ctx, open, stored)
	progress.Close()
	if stop != nil {
		console.announceStop(run.Dir, stop)
	}
	console.Terminal().Blank()
	return r.maySpend, err
}
