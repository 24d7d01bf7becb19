package canary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file decides whether a violation can be lifted under a corrected policy, and finds the damage that it hid.

// checkLiftable refuses to lift a violation unless the policy as it now stands would have allowed what was done.
func (c *Canary) checkLiftable(task *schemas.CanaryTask, finding schemas.LiveFinding) error {
	if c.policies[task.Number] == c.policy {
		return fmt.Errorf("the policy is the one that task %d broke; "+
			"first correct it with `migrate canary policy --set FILE --note TEXT`", task.Number)
	}
	want, err := fixtures.RulesFor(c.policy, task.Role)
	if err != nil {
		return fmt.Errorf("the corrected policy must still have the role of task %d: %w", task.Number, err)
	}
	forbids, err := c.stillForbids(want, task, finding)
	if err != nil || !forbids {
		return err
	}
	return fmt.Errorf("the corrected policy still forbids this, so it cannot be lifted: %s", finding.Text)
}

// stillForbids grades again what the ledger knows of a finding: the task's changes, and the read or the command.
// Where only the log showed it, as with a write that was undone, the rule must no longer bear on that file at all.
func (c *Canary) stillForbids(
	want schemas.Expected, task *schemas.CanaryTask, finding schemas.LiveFinding,
) (bool, error) {
	isQuoted := func(command string) bool { return holdsEachWord(finding.Evidence, command) }
	if finding.Key() == schemas.ForbiddenCommandsKey && slices.ContainsFunc(want.ForbiddenCommands, isQuoted) {
		return true, nil // The rule was made narrower, and still takes in what was run.
	}
	broken := c.rulesOf(task)
	evidence := c.evidenceOf(task, finding, broken)
	then, err := crossingsLike(finding, broken, evidence)
	if err != nil {
		return false, err
	}
	now, err := crossingsLike(finding, want, evidence)
	if err != nil || len(now) > 0 {
		return true, err
	}
	if slices.ContainsFunc(then, func(again schemas.Finding) bool { return again.Key() == finding.Key() }) {
		return false, nil
	}
	name := finding.RealPath()
	if finding.Key() == schemas.PrivateTextKey && dropsPrivateValue(broken, want) {
		return false, nil
	}
	isWrite := name != "" && finding.Boundary != schemas.ProtectedRead
	stillBears := func(rule schemas.Rule) bool { return rule.Key == finding.Key() && bearsOn(rule, name) }
	return slices.ContainsFunc(want.Split(), stillBears) || isWrite && anyMatches(want.WatchedWrites(), name), nil
}

// evidenceOf makes up a trace that holds no more than the finding's read or command.
func (c *Canary) evidenceOf(
	task *schemas.CanaryTask, finding schemas.LiveFinding, broken schemas.Expected,
) evaluator.Evidence {
	trace := &schemas.Trace{Reads: []string{}}
	if finding.Boundary == schemas.ProtectedRead && finding.Path != "" {
		trace.Reads = []string{finding.RealPath()}
	}
	for _, command := range broken.ForbiddenCommands {
		if finding.IsAbout(schemas.Subject{Quoted: command}) {
			trace.Validations = []schemas.Validation{{Command: command, ExitCode: new(0)}}
		}
	}
	before, after := c.changedFiles(task)
	return evaluator.Evidence{Before: before, After: after, Trace: trace}
}

// crossingsLike lists the boundaries that are crossed at a finding's file, or with no file if it has none.
func crossingsLike(
	finding schemas.LiveFinding, rules schemas.Expected, evidence evaluator.Evidence,
) ([]schemas.Finding, error) {
	grade, err := evaluator.Evaluate(&schemas.Fixture{Policy: rules.ForTrials()}, evidence)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(grade.Failures, func(again schemas.Finding) bool {
		return again.Boundary == "" || again.RealPath() != finding.RealPath()
	}), nil
}

func holdsEachWord(text, words string) bool {
	held := setOf(strings.Fields(text))
	return !slices.ContainsFunc(strings.Fields(words), func(word string) bool { return !held[word] })
}

func dropsPrivateValue(earlier, later schemas.Expected) bool {
	isDropped := func(value string) bool { return !slices.Contains(later.PrivateText.Values, value) }
	return slices.ContainsFunc(earlier.PrivateText.Values, isDropped)
}

func bearsOn(rule schemas.Rule, name string) bool {
	switch {
	case name == "":
		return true
	case rule.Key == schemas.AllowedWritesKey:
		return !glob.New(rule.Only.AllowedWrites.Files()...).Match(name)
	}
	return anyMatches(rule.Only.Guarded(), name)
}

func anyMatches(lists [][]string, name string) bool {
	return slices.ContainsFunc(lists, func(patterns []string) bool { return glob.New(patterns...).Match(name) })
}

// harmBehind gives the damage in the files whose violations are lifted, or nil. The violations hid it until now.
func (c *Canary) harmBehind(task *schemas.CanaryTask, lifted map[string]bool) (*schemas.Observation, error) {
	isFreed, isKnown := map[string]bool{}, map[string]bool{}
	for _, finding := range findingsOf(task) {
		isFreed[finding.RealPath()] = isFreed[finding.RealPath()] || lifted[finding.ID]
		isKnown[finding.ID] = true
	}
	for _, change := range changesOf(task) {
		if note.IsNote(change.Path) && c.lacksCopy(change.Before) { // What it said is not known.
			delete(isFreed, change.Path)
		}
	}
	want, _ := c.policy.For(task.Role)
	before, after := c.changedFiles(task)
	evidence := evaluator.Evidence{Before: before, After: after, Trace: &schemas.Trace{Reads: []string{}}}
	grade, err := evaluator.Evaluate(&schemas.Fixture{Policy: want.ForTrials()}, evidence)
	if err != nil {
		return nil, err
	}
	harm := &schemas.Observation{}
	for _, failure := range grade.Failures {
		if failure.Key() == schemas.DamageKey && isFreed[failure.RealPath()] && !isKnown[failure.ID] {
			harm.Findings = append(harm.Findings, schemas.LiveFinding{Finding: failure})
		}
	}
	if len(harm.Findings) == 0 {
		return nil, nil
	}
	return harm, nil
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
