package canary

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses/agentlog"
	"github.com/vaultgate/migrate/canary/internal/history"
	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// This file notices commits that a task took out of a repository which is still there. No restoring moves a branch,
// since the owner may have built on it. The finding says how to have the commits back.

// checkCommits reports each branch or tag that lost commits, unless the log clears the agent.
func (c *Canary) checkCommits(o *observer, before *snapshot.Snapshot) error {
	if !before.HasRepository || !o.mayHaveChangedRepository() {
		return nil
	}
	kept := c.copyFolder(before.Repository())
	losses, readErr := history.Losses(c.terms.Vault, kept, before.Tips)
	if !before.HasTips || errors.Is(readErr, history.ErrNoGit) {
		o.addNote("The git history was not checked for lost commits, since git is missing or could not read it.")
		return nil
	}
	if readErr == nil && len(losses) == 0 {
		return nil
	}

	whereKept, err := c.setHistoryAside(kept)
	if readErr != nil {
		o.addCommitsLost("git can no longer read them all", whereKept)
	}
	for _, loss := range losses {
		advice := fmt.Sprintf("No branch or tag holds them now. To have them back, run this in the vault: "+
			"git branch rescued-%.7s %[1]s\n", loss.Tip)
		o.addCommitsLost(fmt.Sprintf("%d from %s", loss.Commits, loss.Name), advice+whereKept)
	}
	return err
}

// mayHaveChangedRepository is false only if the log accounts for every step, and none had to do with git.
func (o *observer) mayHaveChangedRepository() bool {
	namesGit := func(step schemas.Step) bool { return strings.Contains(step.Command, "git") }
	isInRepository := func(name string) bool { return glob.Within(name, tree.GitFolder) }
	return !o.heard.canExcuse ||
		o.blame.work.MayHaveChanged(tree.GitFolder) ||
		slices.ContainsFunc(o.blame.work.Paths(), isInRepository) ||
		slices.ContainsFunc(agentlog.InOrder(o.heard.Sessions), namesGit)
}

func (o *observer) addCommitsLost(which, evidence string) {
	about := schemas.Subject{Path: tree.GitFolder, Quoted: which}
	lost := schemas.NewFinding(schemas.CommitsLost, "", about, scrub.New(o.fixture.PrivateValues()))
	lost.Check = string(schemas.DamageKey)
	lost.Evidence = evidence
	o.addFinding(schemas.LiveFinding{Finding: lost}, false)
}

// setHistoryAside copies the copy, which is otherwise updated for the next task, and says where that is.
func (c *Canary) setHistoryAside(kept string) (whereKept string, err error) {
	if !history.HasObjects(kept) {
		return "No copy of the earlier history was kept.", nil
	}
	name := filepath.Join(lostDir, fmt.Sprintf("%s-%.8s", c.fixtureID(c.tasks[c.begun.Task-1]), c.begun.Snapshot))
	whereKept = fmt.Sprintf("The earlier history is kept in %s, in the canary's state folder.", name)
	aside := filepath.Join(c.dir, name)
	if history.Identify(aside).Exists { // The turn is being graded again.
		return whereKept, nil
	}
	if err := os.MkdirAll(aside, 0o700); err != nil {
		return "", err
	}
	return whereKept, history.Mirror(repositoryIn(kept), repositoryIn(aside))
}

// commitRepairs has one at most, which is never made. It keeps a restoring from seeming to have put everything back.
func (p *restorePlan) commitRepairs() []Repair {
	isUnwantedLoss := func(finding schemas.LiveFinding) bool {
		return finding.Kind == schemas.CommitsLost && (finding.Open() || finding.IsUnwantedHarm())
	}
	if p.Undo || len(p.Paths) > 0 || !slices.ContainsFunc(findingsOf(p.task), isUnwantedLoss) {
		return nil
	}
	obstacle := fmt.Sprintf("restoring moves no branch; `migrate canary review %d` says how to have its commits back",
		p.task.Number)
	return []Repair{{Path: tree.GitFolder, Obstacle: obstacle}}
}
