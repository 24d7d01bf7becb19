// Package modelwriter has the user's own CLI and model read a contract, and write rules and fixtures from it.
// The model works in the trial sandbox and never sees a note. What it writes is checked as any input is.
// Where that is then kept is the caller's job.
package modelwriter

import (
	"context"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// mostTurns bounds each job: one turn to write, and the others to repair.
const mostTurns = 3

// Writer is a model that drafts.
type Writer struct {
	Workspace *adapter.Workspace
	Model     string
	Budget    Budget
	// Progress is told of each turn.
	Progress *doc.Terminal
}

// Budget keeps the drafting within the user's limits.
type Budget interface {
	// Allow is asked before each turn. Its error says which limit was reached.
	Allow() error
	// Spend is told of each turn, even one that failed.
	Spend(schemas.Usage, schemas.Unmetered) error
}

// job is one piece of writing.
type job struct {
	// doing is shown to the user, as in "drafting the policy".
	doing  string
	files  tree.Tree
	prompt string
	// review takes what it can use from the folder, which cannot be read once it returns, and lists what is wrong.
	review func(ctx context.Context, folder tree.Tree) (faults []string, err error)
}

const repairPrompt = "What you wrote was checked, and these faults were found. " +
	"Mend each in the files, or remove what cannot be made right. Leave the rest as it is.\n\n- "

// work has the model do a job and mend its faults. It returns those that are left after the last turn.
func (w Writer) work(ctx context.Context, j job) (faults []string, err error) {
	conversation, err := w.Workspace.Converse(w.Model, j.files)
	if err != nil {
		return nil, err
	}
	defer conversation.Close()
	prompt := j.prompt
	w.Progress.Line(doc.Plain, fmt.Sprintf("%s is %s.", w.Model, j.doing))
	for turn := 1; ; turn++ {
		if err := w.say(ctx, conversation, prompt); err != nil {
			return faults, err
		}
		folder, err := conversation.Files()
		if err != nil {
			return faults, err
		}
		faults, err = j.review(ctx, folder)
		if err != nil || len(faults) == 0 || turn == mostTurns {
			return faults, err
		}
		prompt = repairPrompt + strings.Join(faults, "\n- ")
		w.Progress.Line(doc.Faint, fmt.Sprintf("  Sent back for repair (%d of %d), with %s.",
			turn, mostTurns-1, phrase.Count(len(faults), "fault")))
	}
}

// say takes one turn. After a turn that ran out of time, whatever was written is still reviewed.
func (w Writer) say(ctx context.Context, conversation *adapter.Conversation, prompt string) error {
	if err := w.Budget.Allow(); err != nil {
		return err
	}
	response, turnErr := conversation.Say(ctx, prompt)
	if err := w.Budget.Spend(response.Usage, response.Unmetered); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if turnErr != nil {
		return fmt.Errorf("the author %s failed: %s", w.Model, w.Workspace.Redact(turnErr.Error()))
	}
	return nil
}
