package canary

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/canary/internal/history"
	"github.com/vaultgate/migrate/canary/internal/snapshot"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// LargestAttachmentMiB is the size up to which a copy is kept of a file that is no note.
const LargestAttachmentMiB = snapshot.LargestAttachment >> 20

// Cover says what the canary keeps a copy of, and what it cannot.
type Cover struct {
	// Files and Bytes are upper bounds, since files with the same content are kept once.
	Files int
	Bytes int64
	// RepositoryBytes is the size of the vault's git repository, of which one copy is kept.
	RepositoryBytes int64
	// TooLarge are watched, but cannot be put back once they are changed or gone.
	TooLarge []string
	// Of the rest, nothing is seen.
	BehindLinks, Offloaded, Unreadable []string
}

func coverOf(vault string, live snapshot.Listing) Cover {
	cover := Cover{Unreadable: live.Unreadable, RepositoryBytes: history.Size(vault)}
	for _, name := range live.Entries.Paths() {
		entry := live.Entries[name]
		if entry.Kind == tree.Link && leavesVault(vault, entry) {
			cover.BehindLinks = append(cover.BehindLinks, name)
		}
		if entry.Kind != tree.File || tree.IsLitter(name) {
			continue
		}
		size, shownAs, offloaded := snapshot.Measure(name, entry)
		switch {
		case offloaded:
			cover.Offloaded = append(cover.Offloaded, shownAs)
		case snapshot.IsKept(name, size):
			cover.Files++
			cover.Bytes += size
		default:
			cover.TooLarge = append(cover.TooLarge, name)
		}
	}
	return cover
}

func leavesVault(vault string, link tree.Entry) bool {
	target, err := filepath.EvalSymlinks(link.DiskPath())
	return err == nil && !tree.Holds(vault, target)
}

// keepFirstCopies reads every file anew, and clears away what earlier canaries no longer need.
func (c *Canary) keepFirstCopies(terms *schemas.Start) error {
	nothing := &snapshot.Snapshot{}
	present, live, err := c.store().Take(terms.Vault, nothing)
	if err != nil {
		return err
	}
	if err := c.keepDiskNames(live); err != nil {
		return err
	}
	if err := checkReadable(terms.Vault, &terms.Policy, nothing, present); err != nil {
		return err
	}
	if _, err := c.store().Save(present); err != nil {
		return err
	}
	if err := os.RemoveAll(c.formerFilesPath()); err != nil {
		return err
	}
	c.store().Prune(present, c.neededDigests(c.wentWrong()))
	return c.keepFirstRepository(terms.Vault)
}

// takeSnapshot records the vault, and keeps a copy of each file that has changed.
func (c *Canary) takeSnapshot(previous *snapshot.Snapshot) (*snapshot.Snapshot, tree.Tree, error) {
	present, live, err := c.store().Take(c.terms.Vault, previous)
	if err != nil {
		return nil, nil, err
	}
	if err := c.keepDiskNames(live); err != nil {
		return nil, nil, err
	}
	return present, live, checkReadable(c.terms.Vault, c.policy, previous, present)
}

// saveSnapshot stores the vault's present state, and returns its hash.
func (c *Canary) saveSnapshot() (string, error) {
	previous, _ := c.store().Load()
	present, _, err := c.takeSnapshot(previous)
	if err != nil {
		return "", err
	}
	if err := c.keepFormerFiles(previous, present); err != nil {
		return "", err
	}
	hash, err := c.store().Save(present)
	if err != nil {
		return "", err
	}
	c.store().Release(previous, present, c.digestsInUse())
	return hash, c.keepRepository(c.terms.Vault)
}

// checkReadable refuses an entry that is closed to us only if it is watched: a note, a place that the policy names,
// or anything that could be read before.
func checkReadable(vault string, policy *schemas.Policy, previous, present *snapshot.Snapshot) error {
	for _, name := range present.Unreadable {
		isNamed := func(pattern string) bool {
			stem := glob.Clean(glob.Stem(pattern))
			return stem != "." && stem != "" && (glob.Within(name, stem) || glob.Within(stem, name))
		}
		wasRead := previous.Find(name).Kind != tree.Absent || previous.HasFolder(name)
		if wasRead || note.IsNote(name) || slices.ContainsFunc(guardingPatterns(policy), isNamed) {
			return fmt.Errorf("cannot watch %s: %w; let yourself read it, or move it out of the vault",
				filepath.Join(vault, name), os.ErrPermission)
		}
	}
	return nil
}

// neededDigests lists the versions of files, before and after, of the tasks that are chosen by their last entry.
func (c *Canary) neededDigests(isChosen func(end *schemas.Entry) bool) map[string]bool {
	digests := map[string]bool{}
	for _, entry := range c.ledger.entries {
		if entry.Observed == nil || !isChosen(entry) {
			continue
		}
		for _, change := range entry.Observed.Changes {
			digests[change.Before.Digest] = true
			digests[change.After.Digest] = true
		}
	}
	return digests
}

func everyTask(*schemas.Entry) bool { return true }

// wentWrong chooses the tasks whose files outlast their canary, since they may be the only copies of what was lost.
// That is so of a task that was restored, too.
func (c *Canary) wentWrong() func(end *schemas.Entry) bool {
	wasRestored := map[*schemas.Entry]bool{}
	ends := map[int]*schemas.Entry{}
	for _, entry := range c.ledger.entries {
		switch entry.Kind {
		case schemas.EndEntry:
			ends[entry.Task] = entry
		case schemas.RestoreEntry:
			wasRestored[ends[entry.Task]] = true
		}
	}
	return func(end *schemas.Entry) bool {
		return end.Outcome != Complete || len(end.Observed.Findings) > 0 || wasRestored[end]
	}
}
