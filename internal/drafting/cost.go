package drafting

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/report"
)

// paidWork is the first paid step that is due. What follows from it is worked out.
type paidWork struct {
	policy bool
	// tryouts is 0 until it is known how many there will be.
	tryouts int
}

// Before any model has run, the cost can only be guessed. The author's jobs are measured in trials.
const (
	trialsForPolicy   = 3
	trialsForFixtures = 8
	usualFixtures     = 18
)

// sayCost tells the user, once, what all the paid steps are likely to cost. It ends a dry run.
func (d *drafter) sayCost(due paidWork) error {
	if d.costIsSaid {
		return nil
	}
	d.costIsSaid = true
	writes, err := d.writingIsDue()
	if err != nil {
		return err
	}
	var steps []string
	trials := due.tryouts
	if due.policy {
		steps = append(steps, d.Author+" drafts the policy from your contract")
		trials += trialsForPolicy
	}
	if writes {
		steps = append(steps, d.Author+" writes fixtures for the vault's own jobs")
		trials += trialsForFixtures
	}
	if due.tryouts == 0 {
		trials += usualFixtures
	}
	steps = append(steps, d.Spec.Incumbent+" tries each new fixture")
	size, err := d.contractSize()
	if err != nil {
		return err
	}
	d.out.Blank()
	d.out.Wrap(doc.Strong, "To begin: ", strings.Join(steps, ", then ")+".")
	d.out.Wrap(doc.Plain, "Its cost: ", report.GuessCost(trials, size)+" "+d.describeLimit())
	d.Console.AnnounceReachOf(d.workspace)
	if d.DryRun {
		return ErrWouldSpend
	}
	d.out.Blank()
	return nil
}

// contractSize is the number of bytes in the largest file of the contract, which every request carries.
func (d *drafter) contractSize() (int, error) {
	contract, _, err := fixtures.RuleFiles(d.context, harnesses.Files())
	if err != nil {
		return 0, err
	}
	size := 0
	for _, name := range contract {
		data, err := d.context[name].Bytes()
		if err != nil {
			return 0, err
		}
		size = max(size, len(data))
	}
	return size, nil
}

func (d *drafter) describeLimit() string {
	limits := d.Spec.Limits()
	switch {
	case limits.MaxCost > 0:
		return fmt.Sprintf("Nothing more is started once $%.2f is spent.", limits.MaxCost)
	case limits.MaxTokens > 0:
		return fmt.Sprintf("Nothing more is started once %d tokens are spent.", limits.MaxTokens)
	}
	return "Ctrl-C stops it, and --max-cost or --max-tokens sets a limit."
}
