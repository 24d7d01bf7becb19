package run

import (
	"errors"
	"fmt"

	"github.com/vaultgate/migrate/schemas"
)

// ErrLimit marks an error that is a limit on spending, and no fault.
var ErrLimit = errors.New("stopped")

// Budget keeps what is spent before a gate, on drafting and tryouts, within the gate's limits.
type Budget struct {
	// Spent includes what earlier commands spent towards the same gate.
	Spent schemas.Drafting
	// Keep, if it is not nil, stores each new total, so that a limit outlasts an interruption.
	Keep func(schemas.Drafting) error

	spending spending
}

// NewBudget starts from what was spent already.
func NewBudget(limits schemas.Limits, spent schemas.Drafting) *Budget {
	b := &Budget{Spent: spent, spending: spending{limits: limits}}
	b.spending.addDrafting(&spent)
	return b
}

// Allow says why nothing more may be started, or is nil.
func (b *Budget) Allow() error {
	stopped := b.spending.dueStop()
	if stopped == nil {
		return nil
	}
	return fmt.Errorf("%w: %s\nWhat was made so far is kept. To go on, repeat the command with a higher limit",
		ErrLimit, stopped.reason)
}

// Spend counts a turn or a trial. If it gave no figure, a limit on that figure allows nothing more.
func (b *Budget) Spend(usage schemas.Usage, unmetered schemas.Unmetered) error {
	b.Spent = b.Spent.With(usage, unmetered)
	b.spending.addExpense(expense{usage: usage, unmetered: unmetered, isWholeTrial: true})
	if b.Keep == nil {
		return nil
	}
	return b.Keep(b.Spent)
}
