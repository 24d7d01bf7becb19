package adapter

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// findRoot works out where the vault lay from the absolute paths that end in one of its files.
// With a wrong root every read and write would seem to lie outside, so any doubt is returned.
func (c Captured) findRoot(files tree.Tree) (root, doubt string) {
	clues := c.rootClues(files)
	candidates := clues.candidates()
	likeliest := cmp.Or(candidates...) // An empty one is the root of the disk, where no vault lies.
	isGuess := false
	switch {
	case c.Root != "":
		root = glob.Clean(c.Root)
	case likeliest != "":
		root = likeliest
	case clues.firstDir != "":
		root = clues.firstDir
		if clues.mayBeSubfolder(files) {
			const unsure = "it is not known whether %s was the vault or a folder in it; import with --root"
			return root, fmt.Sprintf(unsure, root)
		}
	default:
		root = c.LikelyRoot
		isGuess = len(candidates) == 0
	}
	for _, other := range candidates {
		if other != root && clues.votes[other] > 1 {
			const named = "the vault is taken to have been at %s, but its files are also named under %s"
			return root, fmt.Sprintf(named, root, other)
		}
	}
	if isGuess && clues.outsidePath != "" && !strings.HasPrefix(clues.outsidePath, root) {
		return root, fmt.Sprintf("it is not known whether %s was in the vault; import with --root", clues.outsidePath)
	}
	return root, ""
}

// rootClues is what the paths in a log or a trace say about where the vault lay.
type rootClues struct {
	// telling holds the vault's folded paths, less its top folders, whose names could end any path.
	telling map[string]bool
	// votes weighs each folder under which a path of the vault was named.
	votes map[string]int
	// firstDir is the first absolute working directory of a step.
	firstDir string
	// startedThere says that firstDir is that of a prompt, and so the session's own.
	startedThere bool
	// outsidePath is a path that was used, and is not relative to the vault.
	outsidePath string
}

func (c Captured) rootClues(files tree.Tree) *rootClues {
	clues := &rootClues{telling: map[string]bool{}, votes: map[string]int{}}
	for name, entry := range files {
		clues.telling[glob.Fold(name)] = entry.Kind != tree.Folder || strings.Contains(name, "/")
	}
	if c.Claims != nil {
		clues.addUsedPaths(slices.Concat(c.Claims.Reads, c.Claims.Writes))
	}
	if c.Log == "" {
		return clues
	}
	absolutePath := regexp.MustCompile(`"/[^"]*"|'/[^']*'|(?:^|[\s=<>])/[^\s'";&|()<>]+`)
	// The import itself reports what is wrong with the log.
	_, _ = ReadLog(c.Log, c.Read, func(step schemas.Step) {
		clues.addUsedPaths(step.Paths)
		for _, word := range absolutePath.FindAllString(step.Command, -1) {
			clues.vote(strings.Trim(word, "\"'\t\n =<>"))
		}
		if clues.firstDir == "" && path.IsAbs(step.Dir) {
			clues.firstDir = step.Dir
			clues.startedThere = step.Kind == schemas.PromptStep
		}
	})
	return clues
}

func (c *rootClues) addUsedPaths(names []string) {
	for _, name := range names {
		c.vote(name)
	}
	outside := slices.IndexFunc(names, func(name string) bool { return !glob.Contained(name) })
	if outside >= 0 {
		c.outsidePath = names[outside]
	}
}

// mayBeSubfolder reports whether firstDir may have been chosen by a command, and is named as a folder of the vault is.
func (c *rootClues) mayBeSubfolder(files tree.Tree) bool {
	for name, entry := range files {
		if entry.Kind == tree.Folder && strings.HasSuffix(glob.Fold(c.firstDir), "/"+glob.Fold(name)) {
			return !c.startedThere
		}
	}
	return false
}

// vote counts an absolute path for the folder that is left once the longest path of the vault is cut off its end.
func (c *rootClues) vote(name string) {
	name = glob.Clean(name)
	if glob.Contained(name) || strings.HasPrefix(name, "..") {
		return
	}
	for i, char := range name {
		if char == '/' && c.telling[glob.Fold(name[i+1:])] {
			c.votes[name[:i]] += strings.Count(name[i:], "/") // A longer match is less likely to be chance.
			return
		}
	}
}

// candidates lists the folders that got votes, the likeliest first.
func (c *rootClues) candidates() []string {
	folders := slices.Sorted(maps.Keys(c.votes))
	slices.SortStableFunc(folders, func(a, b string) int { return c.votes[b] - c.votes[a] })
	return folders
}
