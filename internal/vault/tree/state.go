package tree

import (
	"path"
	"slices"
	"strings"
)

// The folders at a vault's root in which applications keep their state.
const (
	GitFolder      = ".git"
	TrashFolder    = ".trash"
	ObsidianFolder = ".obsidian"
)

// GitHead is the file that every repository has, so its loss means that the repository is gone.
const GitHead = GitFolder + "/HEAD"

// GitIndexLock is there while git stages files, which opens each of them and shows none.
const GitIndexLock = GitFolder + "/index.lock"

// IsState reports whether a path is one that git or Obsidian keeps for itself.
// Unlike litter it is part of a tree's hash, and a rule can guard it.
func IsState(name string) bool {
	return IsGitState(name) || IsInTrash(name) || isObsidianState(name)
}

// IsGitState reports whether a path is the repository's own. A hook is not, and nor is a note that was put there.
func IsGitState(name string) bool {
	rest, inside := below(GitFolder, name)
	isHook := strings.HasPrefix(rest, "hooks/") && path.Ext(rest) != ".sample"
	return inside && !isHook && path.Ext(rest) != ".md"
}

// IsInTrash reports whether a path is Obsidian's folder of deleted files, or lies in it.
func IsInTrash(name string) bool {
	_, inside := below(TrashFolder, name)
	return inside
}

// isObsidianState recognises its layout and its caches, as against settings, themes and plugins' code.
func isObsidianState(name string) bool {
	rest, inside := below(ObsidianFolder, name)
	if !inside || slices.Contains([]string{".js", ".css"}, path.Ext(rest)) {
		return false
	}
	if inPlugins, isPlugin := strings.CutPrefix(rest, "plugins/"); isPlugin {
		_, inPlugin, _ := strings.Cut(inPlugins, "/") // The plugin's own name says nothing.
		return strings.Contains(inPlugin, "cache")
	}
	first, _, _ := strings.Cut(rest, "/")
	return first == "graph.json" || strings.HasPrefix(first, "workspace") || strings.Contains(first, "cache")
}

// below gives the rest of a path that is at or under a folder of the root, in lower case.
func below(folder, name string) (rest string, inside bool) {
	first, rest, _ := strings.Cut(name, "/")
	if !strings.EqualFold(first, folder) {
		return "", false
	}
	return strings.ToLower(rest), true
}
