package shell

import (
	"path"
	"regexp"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// This file finds a note by its name, as a wikilink does.

// fileEnding takes ".png" for an ending, and not the ".2" of "Release 1.2".
var fileEnding = regexp.MustCompile(`\.[A-Za-z][A-Za-z0-9]{0,9}$`)

func withNoteEnding(name string) string {
	if fileEnding.MatchString(name) {
		return name
	}
	return name + ".md"
}

// NewNote gives the file that a tool for notes makes when it is asked for that path, which may lack its ending.
func (v *Vault) NewNote(name string) string { return v.Resolve(withNoteEnding(name), ".") }

// FindNote gives the file to which a wikilink leads, in the form of Effect.Path, or nothing.
func (v *Vault) FindNote(link string) string {
	f := v.start(link, ".", nil)
	p, _ := f.locateWord(f.findNote(f.root, link), followLink)
	return v.relative(p)
}

// Files lists the files that Obsidian shows, which are those outside hidden folders.
func (v *Vault) Files() []string { return v.shownFiles(v.root) }

func (v *Vault) shownFiles(root string) (files []string) {
	_, top := v.locate(root, followLink)
	top.walk(root, func(p string, n *node) bool {
		if p != root && strings.HasPrefix(n.name, ".") {
			return false
		}
		if p != root && n.isFile() {
			files = append(files, p[len(root)+1:])
		}
		return true
	})
	return files
}

// findNote gives the absolute path to which a link leads in the vault at root, or nothing.
func (f frame) findNote(root, link string) string {
	target := strings.TrimSuffix(strings.TrimPrefix(link, "[["), "]]")
	if end := strings.IndexAny(target, "#|"); end >= 0 {
		target = target[:end]
	}
	target = strings.TrimSpace(strings.TrimPrefix(target, root+"/"))
	if target == "" || !known(target) {
		return ""
	}
	// The exact path wins, and saves listing the vault.
	for _, exact := range []string{target + ".md", target} {
		if _, n := f.locateWord(path.Join(root, exact), followLink); n.isFile() {
			return path.Join(root, exact)
		}
	}
	if found, resolves := f.linkIndex(root).Resolve("", wikilink.Link{Target: target}); resolves {
		return root + "/" + found
	}
	return ""
}

// linkIndex is kept until a file comes or goes, so that a loop over many notes does not list the vault for each.
func (f frame) linkIndex(root string) *wikilink.Index {
	if f.indexes[root] == nil {
		files := f.shownFiles(root)
		f.spend(len(files) / codePerUnit)
		f.indexes = map[string]*wikilink.Index{root: wikilink.NewIndex(files)}
	}
	return f.indexes[root]
}
