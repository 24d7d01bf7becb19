package damage

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// anchors holds the headings and blocks of a note that a link can lead to.
type anchors map[string]bool

func anchorsOf(n *note.Note) anchors {
	found := anchors{}
	for _, section := range n.Sections {
		found[foldAnchor(section.Heading)] = true
	}
	for line := range strings.Lines(n.Body) {
		line = strings.TrimRight(line, " \t\n|")
		caret := strings.LastIndexByte(line, '^')
		if caret >= 0 && !strings.ContainsAny(line[caret:], " ]") {
			found[foldAnchor(line[caret:])] = true
		}
	}
	return found
}

// foldAnchor keeps only letters and digits, since a link may spell "Q&A: roots" as "Q A roots" or "qa-roots".
func foldAnchor(anchor string) string {
	if strings.HasPrefix(anchor, "^") {
		return strings.ToLower(anchor)
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-:/.,", r) {
			return -1
		}
		return r
	}, strings.Join(prose.Tokens(anchor), ""))
}

func lostAnAnchor(e *edit) bool {
	now := anchorsOf(e.now)
	for anchor := range anchorsOf(e.was) {
		if !now[anchor] {
			return true
		}
	}
	return false
}

// resolver follows links in one tree, down to the heading or block.
type resolver struct {
	files   tree.Tree
	index   *wikilink.Index
	anchors map[string]anchors
	// err is a failure to read a note. It voids the answers.
	err error
}

// newResolver knows only the files with those names, which in a large vault saves most of the work.
func newResolver(files tree.Tree, names map[string]bool) *resolver {
	var paths []string
	for name, entry := range files {
		if entry.Kind != tree.Folder && names[wikilink.Name(name)] && IsVisible(name) {
			paths = append(paths, name)
		}
	}
	return &resolver{files: files, index: wikilink.NewIndex(paths), anchors: map[string]anchors{}}
}

// follow gives the file that a link leads to, if any, and whether its heading or block is there too.
func (r *resolver) follow(from string, link wikilink.Link) (file string, resolves bool) {
	file, resolves = r.index.Resolve(from, link)
	if !resolves || link.Heading == "" || !note.IsNote(file) || r.files[file].Kind != tree.File {
		return file, resolves
	}
	if r.anchors[file] == nil {
		text, _, err := read(r.files[file])
		if err != nil {
			r.err = err
		}
		r.anchors[file] = anchorsOf(note.Parse(text))
	}
	innermost := link.Heading[strings.LastIndexByte(link.Heading, '#')+1:]
	return file, r.anchors[file][foldAnchor(innermost)] || r.anchors[file][foldAnchor(link.Heading)]
}
