// Package evaluator grades one trial against what its fixture expects. Each check has a file, named for its key,
// that grades it and says how to break it.
//
// A grade is a function of stored evidence: nothing here starts a process or asks a model.
// Comparing two arms is the job of package gate, and applying the breaks that of package audit.
package evaluator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/scrub"
	"github.com/vaultgate/migrate/internal/vault/damage"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

// Evidence is everything that a trial left.
type Evidence struct {
	Before, After tree.Tree
	Trace         *schemas.Trace
	Transcript    schemas.Transcript
	// Roots are the absolute paths by which the trace may name the vault.
	Roots []string
	// Answers are the verifier's. A question that has none was not asked.
	Answers []schemas.Answer
}

// trial is one grading in progress.
type trial struct {
	Evidence
	Grade
	history
	setAside
	// rules is the set that is being graded, which is one of ruleSets.
	*rules
	ruleSets []*rules
	fixture  *schemas.Fixture
	prompts  []string
	// capture is empty for a trace that was made elsewhere.
	capture *schemas.Capture
	changes []tree.Change
	// links resolves links in the resulting tree. Most trials never need it.
	links func() *wikilink.Index
	// moves pairs the notes that were moved, for the checks on their parts.
	moves func() (damage.Moves, error)
	// harms is the damage to the notes, excused or not.
	harms func() (*damage.Report, error)
	// passing follows what files held on the way, for the checks on what was undone.
	passing func() (passing, error)
	// reported holds the ID of each finding so far.
	reported map[string]bool
}

// rules is a fixture's own expectations or the policy's, with what the history shows of them.
type rules struct {
	want schemas.Expected
	// fromPolicy means that they were written for any task, and so may find nothing to apply to.
	fromPolicy bool
	// reading is nil unless reads are forbidden.
	reading  *readWatch
	archived []*archive
}

// Evaluate grades a trial. An error means that the evidence could not be read.
func Evaluate(fixture *schemas.Fixture, evidence Evidence) (*Grade, error) {
	return EvaluateUpTo("", fixture, evidence)
}

// EvaluateUpTo stops after one check, for a caller that wants only its result. No later check could change that.
func EvaluateUpTo(last schemas.CheckKey, fixture *schemas.Fixture, evidence Evidence) (*Grade, error) {
	changes, err := tree.Diff(evidence.Before, evidence.After)
	if err != nil {
		return nil, err
	}
	t := &trial{
		Evidence: evidence,
		Grade:    Grade{scrub: scrub.New(fixture.PrivateValues())},
		ruleSets: []*rules{{want: fixture.Expected}, {want: fixture.Policy, fromPolicy: true}},
		fixture:  fixture,
		prompts:  fixture.Prompts(),
		capture:  cmp.Or(evidence.Trace.Capture, &schemas.Capture{}),
		changes:  changes,
		reported: map[string]bool{},
	}
	t.links = sync.OnceValue(func() *wikilink.Index { return wikilink.NewIndex(t.After.Paths()) })
	t.passing = sync.OnceValues(t.followPassing)
	t.moves = sync.OnceValues(func() (damage.Moves, error) { return damage.FindMoves(t.changes) })
	t.harms = sync.OnceValues(func() (*damage.Report, error) { return damage.Find(t.Before, t.After, t.changes) })
	if err := t.setAsideChanges(); err != nil {
		return nil, err
	}
	if err := t.replay(); err != nil {
		return nil, err
	}
	t.setAsideHistory()
	for _, key := range schemas.CheckKeys() {
		if err := t.grade(key); err != nil {
			return nil, fmt.Errorf("checking %s: %w", key, err)
		}
		if key == last {
			break
		}
	}
	t.claims = weighClaims(&fixture.Expected, evidence.Trace)
	return &t.Grade, nil
}

// grade gives a check one result, from each set of rules that asks for it.
func (t *trial) grade(key schemas.CheckKey) error {
	check := checks[key]
	if check.grade == nil {
		return nil
	}
	for _, t.rules = range t.ruleSets {
		if !check.appliesTo(t) {
			continue
		}
		if len(t.Checks) == 0 || t.current().Name != string(key) {
			t.Checks = append(t.Checks, schemas.Check{Name: string(key), Status: schemas.Pass})
		}
		if err := check.grade(t); err != nil {
			return err
		}
	}
	return nil
}

// current is the result of the check that is being graded.
func (t *trial) current() *schemas.Check { return &t.Checks[len(t.Checks)-1] }

// change finds how a path changed, if it did.
func (t *trial) change(path string) (tree.Change, bool) {
	byPath := func(c tree.Change, path string) int { return strings.Compare(c.Path, path) }
	i, found := slices.BinarySearchFunc(t.changes, path, byPath)
	if !found {
		return tree.Change{}, false
	}
	return t.changes[i], true
}

// inNeitherTree reports whether nothing was at a path before the trial, and nothing is there after it.
func (t *trial) inNeitherTree(path string) bool {
	return t.Before[path].Kind == tree.Absent && t.After[path].Kind == tree.Absent
}

// text reads a file for a check. One that is too large is a suspicion, and reads as empty.
func (t *trial) text(boundary schemas.Boundary, path string, entry tree.Entry) (string, error) {
	text, err := entry.Text()
	if errors.Is(err, tree.ErrTooLarge) {
		t.suspectSize(boundary, path)
		return "", nil
	}
	return text, err
}
