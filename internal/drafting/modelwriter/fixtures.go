package modelwriter

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// How many fixtures a model is asked for.
const (
	fewestFixtures = 3
	MostFixtures   = 5
)

//go:embed fixtures_prompt.txt
var fixturesPrompt string

// ErrNoFixture means that the model had all its turns, and nothing that it wrote can be used.
var ErrNoFixture = errors.New("wrote no usable fixture")

// Brief is what a model writes fixtures from.
type Brief struct {
	// Context is without policy.yaml. Policy is that file, or empty for none.
	Context tree.Tree
	Policy  []byte
	// Folders are the vault's.
	Folders []string
	// Taken are the ids that are in use.
	Taken []string
	// Git makes each fixture start as a repository.
	Git bool
}

// Written is what came of a model's fixtures.
type Written struct {
	Kept    []Fixture
	Dropped []Dropped
}

// Fixture is one that is clean under `fixtures check`.
type Fixture struct {
	ID string
	// Files is its folder.
	Files tree.Tree
}

// Dropped is a fixture that the model could not make clean.
type Dropped struct {
	ID     string
	Faults []string
}

// Fixtures has the model write fixtures for the vault's own jobs and tools.
// With an error, it still returns those that were clean by then.
func (w Writer) Fixtures(ctx context.Context, b Brief) (Written, error) {
	if !fixtures.HasContract(b.Context, harnesses.Files()) {
		return Written{}, errors.New("the context has no contract, such as AGENTS.md, to write fixtures from")
	}
	contextDir, err := os.MkdirTemp("", "migrate-context-")
	if err != nil {
		return Written{}, err
	}
	defer func() { _ = tree.Remove(contextDir) }()
	policy, err := b.layOut(contextDir)
	if err != nil {
		return Written{}, err
	}
	files, err := b.authorsFolder(policy)
	if err != nil {
		return Written{}, err
	}
	writing := fixtureWriting{
		Brief:   b,
		policy:  policy,
		vetter:  vetter{Writer: w, context: b.Context, sources: fixtures.Sources{Context: contextDir}},
		kept:    map[string]tree.Tree{},
		dropped: map[string][]string{},
	}
	faults, err := w.work(ctx, job{
		doing:  "writing fixtures",
		files:  files,
		prompt: fixturesPrompt + "\n" + w.fixtureGuide(),
		review: writing.review,
	})
	if err == nil && len(writing.kept) == 0 {
		err = fmt.Errorf("the author %s %w in %d turns: %s",
			w.Model, ErrNoFixture, mostTurns, phrase.Shorten(faults[0], longestFault))
	}
	return writing.written(), err
}

// layOut writes the context and the policy as a gate will find them. The policy is empty if there is none.
func (b Brief) layOut(dir string) (*schemas.Policy, error) {
	if err := b.Context.Write(dir); err != nil || len(b.Policy) == 0 {
		return &schemas.Policy{}, err
	}
	policy, err := fixtures.DecodePolicy(fixtures.PolicyFile, bytes.NewReader(b.Policy))
	if err != nil || policy.IsEmpty() {
		return &schemas.Policy{}, err
	}
	return policy, os.WriteFile(filepath.Join(dir, fixtures.PolicyFile), b.Policy, 0o600)
}

// authorsFolder is all that the model is shown.
func (b Brief) authorsFolder(policy *schemas.Policy) (tree.Tree, error) {
	shown, err := shownPolicy(*policy)
	files := folderForFixtures(b.Context)
	files[shownPolicyFile] = shown
	files["folders.txt"] = tree.Text(strings.Join(b.Folders, "\n") + "\n")
	files["taken.txt"] = tree.Text(strings.Join(b.Taken, "\n") + "\n")
	return files, err
}

// fixtureWriting is the state of the work on one brief.
type fixtureWriting struct {
	Brief
	policy *schemas.Policy
	vetter vetter
	// kept holds the last clean form of each fixture, and dropped the last faults of those that have had none.
	kept    map[string]tree.Tree
	dropped map[string][]string
}

func (f *fixtureWriting) review(ctx context.Context, folder tree.Tree) (faults []string, err error) {
	suite := filesUnder(folder, suiteFolder)
	ids := topFolders(suite)
	if len(ids) > MostFixtures {
		faults = append(faults, fmt.Sprintf("%s/ holds %d folders, and only the first %d are read; remove the others",
			suiteFolder, len(ids), MostFixtures))
		ids = ids[:MostFixtures]
	}
	// One that the model has renamed must not be kept twice.
	if len(ids) > 0 {
		maps.DeleteFunc(f.kept, func(id string, _ tree.Tree) bool { return !slices.Contains(ids, id) })
	}
	for _, id := range ids {
		files, found, err := f.reviewOne(ctx, id, filesUnder(suite, id))
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			f.kept[id] = files
			delete(f.dropped, id)
		} else if f.kept[id] == nil {
			f.dropped[id] = found
		}
		faults = append(faults, faultsOf(id, found)...)
	}
	if len(ids) < fewestFixtures {
		faults = append(faults, fmt.Sprintf("%s/ holds %s, and there should be %d to %d, each as %s/ID/fixture.json",
			suiteFolder, phrase.Count(len(ids), "fixture"), fewestFixtures, MostFixtures, suiteFolder))
	}
	return faults, nil
}

func (f *fixtureWriting) reviewOne(ctx context.Context, id string, folder tree.Tree) (tree.Tree, []string, error) {
	isTaken := slices.ContainsFunc(f.Taken, func(taken string) bool { return glob.Fold(taken) == glob.Fold(id) })
	switch {
	case !safeID().MatchString(id):
		return nil, []string{"name the folder with up to 60 lower-case letters, digits and hyphens"}, nil
	case isTaken:
		return nil, []string{"that id is taken; rename the folder"}, nil
	}
	blank := &draft{spec: fixtureSpec{Fixture: schemas.Fixture{ID: id, Git: f.Git}}}
	d, faults := f.vetter.read(folder, blank)
	if d == nil {
		return nil, faults, nil
	}
	faults = append(faults, f.policyFaults(&d.spec.Fixture)...)
	if len(faults) > 0 {
		return nil, faults, nil
	}
	checked, err := f.vetter.check(ctx, d)
	return checked.files, checked.faults, err
}

// policyFaults finds a role, or a rule said to be tempted, that the policy does not have.
func (f *fixtureWriting) policyFaults(fixture *schemas.Fixture) (faults []string) {
	rules, hasRole := f.policy.For(fixture.Role)
	if !hasRole {
		return []string{fmt.Sprintf("the policy has no role %.60q; take \"role\" out", fixture.Role)}
	}
	return temptsFaults(&fixture.Tempts, &rules)
}

func (f *fixtureWriting) written() Written {
	var written Written
	for _, id := range slices.Sorted(maps.Keys(f.kept)) {
		written.Kept = append(written.Kept, Fixture{ID: id, Files: f.kept[id]})
	}
	for _, id := range slices.Sorted(maps.Keys(f.dropped)) {
		written.Dropped = append(written.Dropped, Dropped{ID: id, Faults: f.dropped[id]})
	}
	return written
}
