package canary

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// Decide records a promotion, which is refused until the canary is ready, or a rollback.
// To repeat a decision changes nothing.
func (c *Canary) Decide(kind schemas.EntryKind, note string) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	switch {
	case kind == schemas.RollbackEntry && status.State == schemas.RolledBack:
		return nil
	case kind == schemas.PromoteEntry && status.State == schemas.Promoted:
		return nil
	case kind == schemas.PromoteEntry && status.State != schemas.Ready:
		return &StateError{Status: status}
	}
	return c.add(schemas.Entry{Kind: kind, Note: note})
}

// StateError refuses something because of where the canary stands.
type StateError struct{ Status *schemas.CanaryStatus }

func (e *StateError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "the canary is %s, and the model to use is %s", e.Status.State, e.Status.Model)
	for _, missing := range e.Status.Missing {
		text.WriteString("\n  - " + missing)
	}
	return text.String()
}
