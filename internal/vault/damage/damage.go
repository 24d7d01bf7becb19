// Package damage finds what was destroyed between two states of a vault: lost files, passages, labels and
// properties, broken front matter and links, and doubled headings.
//
// It goes by words and not by meaning, so it takes a thorough paraphrase for a loss. Of changes in meaning it finds
// only a few, such as a "not" that was added or dropped, and cannot be sure of them.
// It excuses nothing: which damage was wanted is for the evaluator to say.
package damage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Harm is one piece of damage. All the passages that a note lost are one.
type Harm struct {
	// Damage names the file as it was called before.
	schemas.Damage
	// Now is what the file is called now. For one that is gone, it is the old name.
	Now string
	// Name is the property, the heading or the link's target. It is empty for any other kind.
	Name string
	// Target is the file that a lost link led to. TargetStands means that only its heading or block is gone.
	Target       string
	TargetStands bool
	// Evidence shows what was lost. It is private.
	Evidence string
}

// IsLostText reports whether a kind of finding is the loss of a file or a passage.
func IsLostText(kind schemas.FindingKind) bool {
	return kind == schemas.FileLost || kind == schemas.PassageLost
}

// Report is the damage between two trees.
type Report struct {
	// Harms are in path order, lost links last.
	Harms []Harm
	// TooLarge and NotText list the notes that changed and could not be compared.
	TooLarge, NotText []string
}

// Find compares two trees, given their changes. It reads other files only when something seems to have gone.
func Find(before, after tree.Tree, changes []tree.Change) (*Report, error) {
	v, err := newVault(before, after, changes)
	if err != nil {
		return nil, err
	}
	finders := []func() error{
		v.findLostText, v.findLostLabels, v.findCutDownBases, v.findLostProperties, v.findDoubledHeadings,
		v.findAlteredPassages,
	}
	for _, find := range finders {
		if err := find(); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(v.Harms, func(a, b Harm) int { return cmp.Compare(a.Path, b.Path) })
	return &v.Report, v.findLostLinks()
}

// Between is [Find] for a caller that has not compared the trees yet.
func Between(before, after tree.Tree) (*Report, error) {
	changes, err := tree.Diff(before, after)
	if err != nil {
		return nil, err
	}
	return Find(before, after, changes)
}

// IsVisible reports whether a file is part of the notes. What is hidden, as in .trash/, can neither be lost nor stand.
func IsVisible(name string) bool {
	return !strings.HasPrefix(name, ".") && !strings.Contains(name, "/.") && !tree.IsLitter(name)
}
