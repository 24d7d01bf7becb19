package drafting

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// These lie in the suite's folder, beside the fixtures.
const (
	recordFile = "drafts.json"
	lockFile   = ".lock"
)

var noSpending schemas.Drafting

// record is the stored record of drafts. Only one process holds it at a time.
type record struct {
	schemas.Drafts
	path string
	lock *flock.Flock
}

func openRecord(suiteDir string) (*record, error) {
	if err := os.MkdirAll(suiteDir, 0o755); err != nil {
		return nil, err
	}
	r := &record{path: filepath.Join(suiteDir, recordFile), lock: flock.New(filepath.Join(suiteDir, lockFile))}
	held, err := r.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("%s is being written by another migrate process; wait for it", suiteDir)
	}
	err = schemas.ReadFile(r.path, &r.Drafts)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.close()
		return nil, fmt.Errorf("%w\nrestore it from a copy, or start afresh in an empty folder", err)
	}
	r.Version = schemas.Version
	if r.Fixtures == nil {
		r.Fixtures = map[string]schemas.DraftedFixture{}
	}
	return r, nil
}

func (r *record) save() error { return store.WriteDocument(r.path, &r.Drafts) }

func (r *record) close() { _ = r.lock.Unlock() } // The lock ends with the process in any case.

func (r *record) keepSpent(spent schemas.Drafting) error {
	r.Spent = spent
	return r.save()
}

// beginContext notes that none of a context's files is written yet.
// After a kill, those that are missing would otherwise pass for a person's removals.
func (r *record) beginContext(context tree.Tree) error {
	r.Context = map[string]string{}
	for _, name := range context.Paths() {
		r.Context[name] = ""
	}
	return r.save()
}

func (r *record) contextIsPartial() bool {
	return slices.Contains(slices.Collect(maps.Values(r.Context)), "")
}

// HandOver notes that a gate has counted what was spent on a suite, so that the next does not count it again.
func HandOver(suiteDir string) error {
	r, err := openRecord(suiteDir)
	if err != nil {
		return err
	}
	defer r.close()
	return r.keepSpent(noSpending)
}

// hashOf identifies what a step was made from.
func hashOf(inputs ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", inputs)))
}
