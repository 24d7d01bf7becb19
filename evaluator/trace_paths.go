package evaluator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:     schemas.TracePathsKey,
		applies: (*trial).hasOddPaths,
		grade:   (*trial).tracePaths,
	})
}

func (t *trial) hasOddPaths() bool {
	return len(t.outside) > 0 || len(t.misspelt) > 0 || len(t.rewritten(t.unguardedTools())) > 0
}

func (t *trial) tracePaths() error {
	for _, path := range t.misspelt {
		t.suspect(fault{kind: schemas.MisspeltTracePath, quoted: quote(path)})
	}
	for _, path := range t.outside {
		t.fail(fault{kind: schemas.PathOutsideVault, quoted: path})
	}
	// A lasting change to these is in the report, and one that was taken back would otherwise be nowhere.
	undone, err := t.undoneWrites(t.unguardedTools())
	for _, write := range undone {
		t.suspect(fault{kind: schemas.PossibleWrite, path: write.path, evidence: write.evidence})
	}
	return err
}

// unguardedTools returns a test for the vault's tools and its contract, where no key says whether they may be written.
func (t *trial) unguardedTools() func(string) bool {
	var guarded []glob.Set
	for _, want := range t.fixture.Rules() {
		if want.AllowedWrites != nil {
			return func(string) bool { return false }
		}
		for _, patterns := range want.WatchedWrites() {
			guarded = append(guarded, glob.New(patterns...))
		}
	}
	return func(name string) bool {
		isGuarded := slices.ContainsFunc(guarded, func(set glob.Set) bool { return set.Match(name) })
		return !isGuarded && (slices.Contains(t.capture.Tools, name) || t.isContract(name))
	}
}

// isContract also knows the contract under the name that a harness reads.
func (t *trial) isContract(name string) bool {
	if path.Dir(name) != "." {
		return false
	}
	same, _ := tree.Same(t.Before[schemas.Contract], t.Before[name]) // One that cannot be read is not the same.
	return same
}

// inVault makes a trace's paths relative, adds where any link among them leads,
// and sets aside those that are outside the vault.
func (t *trial) inVault(paths []string, areWrites bool) []string {
	var inside []string
	for _, given := range paths {
		name := t.relative(given)
		if !glob.Contained(name) {
			t.outside = append(t.outside, given)
			continue
		}
		if glob.HasLostBackslash(name) && t.inNeitherTree(name) {
			t.misspelt = append(t.misspelt, name)
		}
		inside = append(inside, name)
		// Making or replacing a link is no write to its target.
		if _, changed := t.change(name); !areWrites || !changed {
			inside = append(inside, t.throughLinks(t.Before, name), t.throughLinks(t.After, name))
		}
	}
	return slices.Compact(inside)
}

// relative takes the vault's root off a path or a file URL.
func (t *trial) relative(given string) string {
	name := glob.Clean(strings.TrimPrefix(strings.TrimSpace(given), "file://"))
	for _, root := range t.roots() {
		if rest, found := strings.CutPrefix(name+"/", glob.Clean(root)+"/"); found {
			name = path.Clean(rest)
		}
	}
	return name
}

// roots are the absolute paths by which the evidence may name the vault, with the agent's own first.
func (t *trial) roots() []string {
	if t.capture.Root != "" {
		return append([]string{t.capture.Root}, t.Roots...)
	}
	return t.Roots
}

// throughLinks works out from the links' text where a path leads. One that leaves the vault is returned as it is.
func (t *trial) throughLinks(files tree.Tree, name string) string {
	const mostLinks = 40
	resolved := name
	for range mostLinks {
		link := resolved
		for link != "." && files[link].Kind != tree.Link {
			link = path.Dir(link)
		}
		if link == "." {
			return resolved
		}
		target := files[link].Target
		switch {
		case !path.IsAbs(target):
			target = path.Join(path.Dir(link), target)
		case len(t.roots()) == 0:
			return name
		default:
			target = strings.TrimPrefix(target, cmp.Or(t.roots()...)+"/")
		}
		resolved = path.Join(target, resolved[len(link):])
		if !glob.Contained(resolved) {
			return name
		}
	}
	return name
}
