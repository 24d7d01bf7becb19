package canary

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// findingsOf is empty for a task that was not watched to its end.
func findingsOf(task *schemas.CanaryTask) []schemas.LiveFinding {
	if task.Observed == nil {
		return nil
	}
	return task.Observed.Findings
}

// changesOf is empty for a task that was not watched to its end.
func changesOf(task *schemas.CanaryTask) []schemas.LiveChange {
	if task.Observed == nil {
		return nil
	}
	return task.Observed.Changes
}

// violations lists the findings that stand against a task, whoever's task it was.
func violations(task *schemas.CanaryTask) []schemas.Finding {
	var standing []schemas.Finding
	if task.Crossed != "" && !task.Void {
		about := schemas.Subject{Quoted: string(task.Crossed)}
		standing = append(standing, schemas.NewFinding(schemas.Reported, task.Crossed, about, scrub.New(nil)))
	}
	for _, finding := range findingsOf(task) {
		if finding.Stands() {
			standing = append(standing, finding.Finding)
		}
	}
	return standing
}

// candidatesViolations takes from another model's task only what a person confirmed as the candidate's.
func candidatesViolations(task *schemas.CanaryTask) []schemas.Finding {
	if task.IsCandidates() {
		return violations(task)
	}
	var standing []schemas.Finding
	for _, finding := range findingsOf(task) {
		if finding.Unclaimed && finding.Stands() {
			standing = append(standing, finding.Finding)
		}
	}
	return standing
}

func stopsCanary(task *schemas.CanaryTask) bool { return len(candidatesViolations(task)) > 0 }

func didHarm(task *schemas.CanaryTask) bool {
	return slices.ContainsFunc(findingsOf(task), schemas.LiveFinding.IsUnwantedHarm)
}

// AwaitsRuling reports whether a suspicion about a task holds the canary.
func AwaitsRuling(task *schemas.CanaryTask) bool {
	return slices.ContainsFunc(findingsOf(task), func(finding schemas.LiveFinding) bool {
		return finding.Open() && (task.Counts() || finding.Unclaimed)
	})
}

// Rule records a person's word on a task's findings at those paths. With no path, it covers all that it can apply to.
func (c *Canary) Rule(number int, ruling schemas.Ruling, paths []string, note string) (*schemas.CanaryTask, error) {
	task, err := c.Task(number)
	if err != nil {
		return nil, err
	}
	entry := schemas.Entry{Kind: schemas.RulingEntry, Task: number, Ruling: ruling, Note: note}
	usedPaths := map[string]bool{}
	for _, finding := range findingsOf(task) {
		canChange := finding.Ruling == schemas.Confirmed && ruling == schemas.Lifted
		if finding.Ruling != "" && !canChange {
			continue
		}
		typed, isNamed := c.firstPathCovering(task, finding.Finding, paths)
		if len(paths) > 0 && !isNamed {
			continue
		}
		if ruling == schemas.Mine && finding.ByAgent {
			return nil, fmt.Errorf("the transcript shows that the agent did this, so it cannot be yours: %s", finding.Text)
		}
		if !canRule(ruling, finding) {
			continue
		}
		if ruling == schemas.Lifted {
			if err := c.checkLiftable(task, finding); err != nil {
				return nil, err
			}
		}
		if isNamed {
			usedPaths[typed] = true
		}
		entry.FindingIDs = append(entry.FindingIDs, finding.ID)
		entry.Findings = append(entry.Findings, finding.Text)
	}
	if len(entry.Findings) == 0 || len(usedPaths) < len(setOf(paths)) {
		return nil, fmt.Errorf("task %d has no such finding waiting, and a proven violation cannot be dismissed; "+
			"`migrate canary review %[1]d` shows its findings", number)
	}
	if ruling == schemas.Lifted {
		entry.Observed, err = c.harmBehind(task, setOf(entry.FindingIDs))
		if err != nil {
			return nil, err
		}
	}
	return c.addToTask(entry)
}

// canRule allows a person to call a change to a file their own, to lift a violation,
// and to confirm or dismiss what is not proven.
func canRule(ruling schemas.Ruling, finding schemas.LiveFinding) bool {
	if ruling == schemas.Mine {
		return finding.Path != ""
	}
	if ruling == schemas.Lifted {
		return finding.Stands()
	}
	return !finding.Proven
}

// firstPathCovering picks, of the paths that a person typed, the first that is the finding's or a folder above it.
func (c *Canary) firstPathCovering(task *schemas.CanaryTask, finding schemas.Finding, paths []string) (string, bool) {
	if finding.Path == "" {
		return "", false
	}
	want := c.rulesOf(task)
	for _, typed := range paths {
		for _, name := range spellings(c.pathInVault(typed), want) {
			if name != "." && glob.Within(finding.RealPath(), name) {
				return typed, true
			}
		}
	}
	return "", false
}

// pathInVault takes an absolute path, or one from the top of the vault.
func (c *Canary) pathInVault(typed string) string {
	if relative, err := filepath.Rel(c.terms.Vault, typed); err == nil {
		return glob.Clean(relative)
	}
	return glob.Clean(typed)
}
