package wikilink

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Index finds the file that a link leads to.
type Index struct {
	byName map[string][]file // by folded base name, shortest path first
}

type file struct{ path, folded string }

// NewIndex indexes a vault's files, given as slash-separated paths from its root.
func NewIndex(paths []string) *Index {
	x := &Index{byName: make(map[string][]file, len(paths))}
	for _, p := range paths {
		f := file{path: p, folded: fold(p)}
		name := path.Base(f.folded)
		x.byName[name] = append(x.byName[name], f)
	}
	for _, files := range x.byName {
		slices.SortFunc(files, func(a, b file) int {
			return cmp.Or(cmp.Compare(len(a.folded), len(b.folded)), cmp.Compare(a.path, b.path))
		})
	}
	return x
}

// Resolve returns the file that l leads to from the note at from. Where several fit, the exact
// path from the root wins, then a file under the note's own folder, then the shortest path.
//
// As in Obsidian, a link to a missing heading or block still leads to its note, and an alias in
// front matter is display text only: [[Note|Alias]] resolves, and [[Alias]] does not.
func (x *Index) Resolve(from string, l Link) (string, bool) {
	if l.Target == "" {
		return from, true
	}
	target := fold(l.Target)
	if strings.HasSuffix(target, "/") {
		return "", false
	}
	name := path.Base(target)
	hasOwnEnding := strings.Contains(name, ".") && x.byName[name] != nil
	if !hasOwnEnding {
		target += ".md"
	}
	files := x.byName[path.Base(target)]

	folder := path.Dir(fold(from))
	if strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../") {
		target = path.Join("/", folder, target)
	}
	target, anchored := strings.CutPrefix(target, "/")
	for _, f := range files {
		if f.folded == target {
			return f.path, true
		}
	}
	if anchored {
		return "", false
	}
	return nearest(files, target, folder)
}

// nearest picks among the files whose path ends in target: the first under folder, or else the first of all.
func nearest(files []file, target, folder string) (string, bool) {
	suffix := "/" + target
	prefix := folder + "/"
	first := ""
	for _, f := range files {
		if !strings.HasSuffix(f.folded, suffix) {
			continue
		}
		if strings.HasPrefix(f.folded, prefix) {
			return f.path, true
		}
		first = cmp.Or(first, f.path)
	}
	return first, first != ""
}

// fold removes the differences that a link may have from a file's name.
func fold(s string) string {
	return norm.NFC.String(strings.ToLower(strings.ReplaceAll(s, "\u00a0", " ")))
}
