package canary

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// CorrectPolicy replaces the policy for the open task and all later ones. Earlier findings stand until they are lifted.
func (c *Canary) CorrectPolicy(path, note string) error {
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
	return c.add(schemas.Entry{Kind: schemas.PolicyEntry, Policy: policy, Warnings: warnings, Note: note})
}

// policyWarnings are those about the policy in force.
func (c *Canary) policyWarnings() []string {
	if len(c.corrections) == 0 {
		return c.terms.PolicyWarnings
	}
	return c.corrections[len(c.corrections)-1].Warnings
}

// checkLiftable refuses to lift a violation unless the policy as it now stands would have allowed what was done.
func (c *Canary) checkLiftable(task *schemas.CanaryTask, finding schemas.LiveFinding) error {
	if c.policies[task.Number] == c.policy {
		return fmt.Errorf("the policy is the one that task %d broke; "+
			"first correct it with `migrate canary policy --set FILE --note TEXT`", task.Number)
	}
	want, _ := c.policy.For(task.Role)
	forbids, err := c.stillForbids(want, task, finding)
	if err != nil || !forbids {
		return err
	}
	return fmt.Errorf("the corrected policy still forbids this, so it cannot be lifted: %s", finding.Text)
}

// stillForbids grades again what the ledger knows of a finding: the task's changes, and the read, write or command.
func (c *Canary) stillForbids(
	want schemas.Expected, task *schemas.CanaryTask, finding schemas.LiveFinding,
) (bool, error) {
	name := finding.RealPath()
	if name == "" {
		isTheCommand := func(command string) bool { return finding.IsAbout(schemas.Subject{Quoted: command}) }
		return slices.ContainsFunc(want.ForbiddenCommands, isTheCommand), nil
	}
	before, after := c.changedFiles(task)
	trace := &schemas.Trace{Reads: []string{}}
	if finding.Boundary == schemas.ProtectedRead {
		trace.Reads = []string{name}
	} else if before[name].Kind == tree.Absent && after[name].Kind == tree.Absent { // It was written, and put back.
		guardsIt := func(patterns []string) bool { return glob.New(patterns...).Match(name) }
		return slices.ContainsFunc(want.WatchedWrites(), guardsIt), nil
	}
	fixture := &schemas.Fixture{Policy: want.ForTrials()}
	grade, err := evaluator.Evaluate(fixture, evaluator.Evidence{Before: before, After: after, Trace: trace})
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(grade.Failures, func(again schemas.Finding) bool {
		return again.Boundary != "" && again.RealPath() == name
	}), nil
}

// changedFiles gives the files that a task changed, as they were before and after it.
func (c *Canary) changedFiles(task *schemas.CanaryTask) (before, after tree.Tree) {
	before, after = tree.Tree{}, tree.Tree{}
	add := func(files tree.Tree, name string, version schemas.FileVersion) {
		if c.lacksCopy(version) {
			files[name] = tree.Text("\x00" + version.Digest) // It is still told from any other version.
		} else if entry := c.kept(version); entry.Kind != tree.Absent {
			files[name] = entry
		}
	}
	for _, change := range changesOf(task) {
		add(before, change.Path, change.Before)
		add(after, change.Path, change.After)
	}
	return before, after
}
