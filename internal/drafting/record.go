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

	"github.com/vaultgate/migrate/fixtures"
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
// What it says of the context lies beside that, so that it outlasts the suite, and `migrate init` can begin it.
type record struct {
	schemas.Drafts
	suitePath, contextPath string
	lock                   *flock.Flock
}

func contextRecordPath(contextDir string) string {
	contextDir = filepath.Clean(contextDir)
	return filepath.Join(filepath.Dir(contextDir), "."+filepath.Base(contextDir)+"."+recordFile)
}

func openRecord(folders fixtures.Sources) (*record, error) {
	if err := errors.Join(os.MkdirAll(folders.Suite, 0o755), os.MkdirAll(folders.Context, 0o755)); err != nil {
		return nil, err
	}
	r := &record{
		suitePath:   filepath.Join(folders.Suite, recordFile),
		contextPath: contextRecordPath(folders.Context),
		lock:        flock.New(filepath.Join(folders.Suite, lockFile)),
	}
	held, err := r.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, fmt.Errorf("%s is being written by another migrate process; wait for it", folders.Suite)
	}
	var ofContext schemas.Drafts
	if err := errors.Join(readIfThere(r.suitePath, &r.Drafts), readIfThere(r.contextPath, &ofContext)); err != nil {
		r.close()
		return nil, fmt.Errorf("%w\nrestore it from a copy, or start afresh in an empty folder", err)
	}
	r.Version = schemas.Version
	r.Context = ofContext.Context
	r.Policy = ofContext.Policy
	if r.Fixtures == nil {
		r.Fixtures = map[string]schemas.DraftedFixture{}
	}
	return r, nil
}

func readIfThere(path string, into *schemas.Drafts) error {
	if err := schemas.ReadFile(path, into); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (r *record) saveSuite() error {
	ofSuite := r.Drafts
	ofSuite.Context = nil
	ofSuite.Policy = schemas.DraftedPolicy{}
	return store.WriteDocument(r.suitePath, &ofSuite)
}

func (r *record) saveContext() error {
	return store.WriteDocument(r.contextPath, &schemas.Drafts{Version: r.Version, Context: r.Context, Policy: r.Policy})
}

// NoteContext begins the record of a context that was just taken from a vault.
func NoteContext(vaultDir, contextDir string, context tree.Tree) error {
	r := record{Drafts: schemas.Drafts{Version: schemas.Version}, contextPath: contextRecordPath(contextDir)}
	if tree.Holds(vaultDir, r.contextPath) {
		return nil
	}
	var err error
	r.Context, err = hashEach(context)
	if err != nil {
		return err
	}
	return r.saveContext()
}

func hashEach(files tree.Tree) (map[string]string, error) {
	hashes := map[string]string{}
	for _, name := range files.Paths() {
		hash, err := fileDraft(files[name]).hash()
		if err != nil {
			return nil, err
		}
		hashes[name] = hash
	}
	return hashes, nil
}

func (r *record) close() { _ = r.lock.Unlock() } // The lock ends with the process in any case.

func (r *record) keepSpent(spent schemas.Drafting) error {
	r.Spent = spent
	return r.saveSuite()
}

// beginContext notes that none of a context's files is written yet.
// After a kill, those that are missing would otherwise pass for a person's removals.
func (r *record) beginContext(context tree.Tree) error {
	r.Context = map[string]string{}
	for _, name := range context.Paths() {
		r.Context[name] = ""
	}
	return r.saveContext()
}

func (r *record) contextIsPartial() bool {
	return slices.Contains(slices.Collect(maps.Values(r.Context)), "")
}

// HandOver notes that a gate has counted what was spent on a suite, so that the next does not count it again.
func HandOver(folders fixtures.Sources) error {
	r, err := openRecord(folders)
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
