package run

import (
	"fmt"
	"io"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator/gate"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// Console is where a run tells its user what is happening.
type Console struct {
	Messages io.Writer
	// ResumeCommand is the line to type to go on with the run in dir. It is nil where there is none.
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
	for _, notice := range append(manifest.Servers.Notes(), manifest.Departures.Notices()...) {
		messages.Wrap(doc.Unsure, "Note: ", notice)
	}
	open := workspace.LeftOpen()
	if len(open) > 0 && !manifest.Demo {
		messages.Wrap(doc.Unsure, "Still open to a trial: ", strings.Join(open, "; ")+".")
	}
}

// AnnounceReachOf is [Console.AnnounceReach] for a workspace that asks a model outside any run, as an author's does.
func (c Console) AnnounceReachOf(workspace *adapter.Workspace) {
	var manifest schemas.Manifest
	workspace.NoteDestinations(&manifest.Servers)
	c.AnnounceReach(&manifest, workspace)
}

// announceTrials says how many trials will be run, or in a run of rounds how many are likely and possible.
func (c Console) announceTrials(run *store.Run, stored []*schemas.Trial, due int) error {
	manifest := run.Manifest
	messages := c.Terminal()
	switch {
	case manifest.Rounds == nil || due == 0:
		messages.Line(doc.Plain, fmt.Sprintf("Running %s into %s", phrase.Count(due, "trial"), run.Dir))
	case isPart(manifest):
		messages.Line(doc.Plain, fmt.Sprintf("Running %s into %s", phrase.Count(due, "trial"), run.Dir))
		messages.Wrap(doc.Plain, "", fmt.Sprintf("A shard cannot know when the answer is clear, so it runs its part of "+
			"all %d rounds, unless reject becomes certain. --repeats N would run fewer.", manifest.Rounds.Most))
	default:
		fixtures, err := storedFixtures(run)
		if err != nil {
			return err
		}
		likely := likelyTrials(manifest, stored, gate.Likely(manifest, fixtures))
		messages.Line(doc.Plain, "Running rounds into "+run.Dir)
		messages.Line(doc.Plain, fmt.Sprintf("Until the answer is clear: likely about %d trials, and at most %d.",
			likely[schemas.Incumbent]+likely[schemas.Candidate], len(runnable(manifest, stored))))
	}
	return nil
}

func storedFixtures(run *store.Run) ([]*schemas.Fixture, error) {
	var fixtures []*schemas.Fixture
	for _, planned := range run.Manifest.Fixtures {
		input, err := run.Input(planned.ID)
		if err != nil {
			return nil, err
		}
		fixtures = append(fixtures, input.Fixture)
	}
	return fixtures, nil
}

func (c Console) announceStop(dir string, stopped *stop) {
	const advice = "The run keeps its limit. To go on, add %s with a higher figure."
	messages := c.Terminal()
	messages.Wrap(doc.Unsure, "Stopped: ", stopped.reason)
	if c.ResumeCommand == nil {
		return
	}
	messages.Line(doc.Plain, "To resume: "+c.ResumeCommand(dir, stopped.kind))
	switch stopped.kind {
	case CostLimit:
		messages.Line(doc.Plain, fmt.Sprintf(advice, "--max-cost"))
	case TokenLimit:
		messages.Line(doc.Plain, fmt.Sprintf(advice, "--max-tokens"))
	}
}
