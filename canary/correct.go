package canary

import (
	"errors"
	"fmt"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/schemas"
)

// CorrectPolicy replaces the policy for the open task and all later ones. Earlier findings stand until they are lifted.
func (c *Canary) CorrectPolicy(path, reason string) error {
	if c.decision == schemas.RolledBack {
		return errors.New("the canary was rolled back; give the new policy to `migrate canary start`")
	}
	policy, err := ReadPolicy(path)
	if err != nil {
		return err
	}
	if c.begun != nil {
		if _, err := fixtures.RulesFor(policy, c.begun.Role); err != nil {
			return fmt.Errorf("task %d is open, and needs its role: %w", c.begun.Task, err)
		}
	}
	live, err := snapshot.List(c.terms.Vault)
	if err != nil {
		return err
	}
	warnings := inspectPolicy(policy, live.Entries)
	return c.add(schemas.Entry{Kind: schemas.PolicyEntry, Policy: policy, Warnings: warnings, Note: reason})
}

// policyWarnings are those about the policy in force.
func (c *Canary) policyWarnings() []string {
	if len(c.corrections) == 0 {
		return c.terms.PolicyWarnings
	}
	return c.corrections[len(c.corrections)-1].Warnings
}
