package agentlog

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// splitAtRoot finds the first of roots that holds a path, and the path within it. Root is empty if none does.
// The path may spell the root in another letter case or Unicode form, as a Mac allows.
func splitAtRoot(path string, roots []string) (root, rest string) {
	for _, root := range roots {
		if rest, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rest) {
			return root, rest
		}
	}
	const separator = string(filepath.Separator)
	names := strings.Split(filepath.Clean(path), separator)
	for _, root := range roots {
		depth := strings.Count(filepath.Clean(root), separator) + 1
		if depth <= len(names) && isSameFolder(strings.Join(names[:depth], separator), root) {
			return root, filepath.Clean(strings.Join(names[depth:], separator))
		}
	}
	return "", ""
}

// isSameFolder reports whether two paths are spellings of one name, unless the disk has a folder for each.
func isSameFolder(a, b string) bool {
	if !filepath.IsAbs(a) || glob.Fold(a) != glob.Fold(b) {
		return false
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr != nil || secondErr != nil || os.SameFile(first, second)
}
