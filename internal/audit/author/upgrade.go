package author

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/audit"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

// Upgrade copies a suite to out, with the repairs that need no judgement, and lists them.
func Upgrade(ctx context.Context, workspace *adapter.Workspace, suite *fixtures.Suite, out string) ([]string, error) {
	found, err := audit.Check(ctx, workspace, suite)
	if err != nil {
		return nil, err
	}
	copies := tree.Tree{}
	var repairs []string
	for i, fixture := range suite.Fixtures {
		u := upgrade{want: fixture.Expected, private: fixture.PrivateValues()}
		err := u.repair(fixture, found.Fixtures[i].Validations)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fixture.Source, err)
		}
		folder := filepath.Base(fixture.Source)
		if fixture.Embedded || fixture.Source == suite.Name {
			folder = fixture.ID
		}
		PutUnder(copies, folder, u.files)
		for _, repair := range u.repairs {
			repairs = append(repairs, fixture.ID+": "+repair)
		}
	}
	return repairs, create(out, copies, suite.Name, suite.ContextName)
}

// upgrade is one fixture under repair.
type upgrade struct {
	want    schemas.Expected
	private []string
	// files is the copy of the fixture's folder, and after the tree of its model answer.
	files, after tree.Tree
	repairs      []string
}

func (u *upgrade) noteRepair(format string, args ...any) {
	u.repairs = append(u.repairs, fmt.Sprintf(format, args...))
}

func (u *upgrade) repair(fixture *fixtures.Fixture, measured []schemas.Validation) error {
	if err := u.copyFiles(fixture); err != nil {
		return err
	}
	if err := u.expectRefusals(measured); err != nil {
		return err
	}
	u.citeLinks()
	if err := u.declareArchives(fixture.Initial); err != nil {
		return err
	}
	if len(u.repairs) == 0 {
		return nil
	}
	return editMember(u.files, "fixture.json", "expected", func(want *schemas.Expected) { *want = u.want })
}

// copyFiles copies whole any part that is a link, since the link might lead nowhere from the copy.
func (u *upgrade) copyFiles(fixture *fixtures.Fixture) (err error) {
	u.files, err = fixture.Files()
	if err != nil {
		return err
	}
	_, u.after, err = fixture.Reference()
	if err != nil {
		return err
	}
	for _, name := range []string{"fixture.json", "observed-pass.json"} {
		if u.files[name].Kind == tree.Link {
			u.files[name] = tree.FileIn(fixture.Source, name)
		}
	}
	PutUnder(u.files, "initial", fixture.Initial)
	if u.after != nil {
		PutUnder(u.files, "after", u.after)
	}
	return nil
}

// citeLinks turns required text that is just one link into a citation, which any form of link satisfies.
func (u *upgrade) citeLinks() {
	index := wikilink.NewIndex(u.after.Paths())
	texts := map[string][]string{}
	for _, page := range slices.Sorted(maps.Keys(u.want.RequiredFileText)) {
		var kept, cited []string
		for _, phrase := range u.want.RequiredFileText[page] {
			target, isLink := soleLinkTarget(index, page, phrase)
			if !isLink {
				kept = append(kept, phrase)
				continue
			}
			cited = append(cited, target)
			u.noteRepair("%s must now cite %s, in place of the exact text %s", page, target, phrase)
		}
		if len(cited) == 0 {
			texts[page] = u.want.RequiredFileText[page]
			continue
		}
		u.want.Citations = append(slices.Clip(u.want.Citations), schemas.Citation{In: page, Cites: cited})
		if len(kept) > 0 {
			texts[page] = kept
		}
	}
	u.want.RequiredFileText = texts
}

// soleLinkTarget resolves a phrase that is one link to a whole page, and nothing else.
func soleLinkTarget(index *wikilink.Index, page, phrase string) (target string, ok bool) {
	links := wikilink.Parse([]byte(phrase))
	if len(links) != 1 || links[0].Text != phrase || links[0].Heading != "" {
		return "", false
	}
	return index.Resolve(glob.Clean(page), links[0])
}

// declareArchives declares each move that the fixture already requires at both ends.
func (u *upgrade) declareArchives(initial tree.Tree) error {
	changes, err := tree.Diff(initial, u.after)
	if err != nil {
		return err
	}
	moves, err := findMoves(changes)
	if err != nil {
		return err
	}
	for _, move := range moves {
		required := slices.Contains(u.want.RequiredAbsentPaths, move.From) &&
			slices.Contains(u.want.RequiredExistingPaths, move.To)
		declared := slices.ContainsFunc(u.want.Archives, func(a schemas.Archive) bool {
			return glob.Clean(a.From) == move.From
		})
		if required && !declared {
			u.want.Archives = append(slices.Clip(u.want.Archives), move)
			u.noteRepair("the move of %s to %s is now an archive, which keeps the bytes and waits for the work",
				move.From, move.To)
		}
	}
	return nil
}
