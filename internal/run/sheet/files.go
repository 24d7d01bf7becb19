package sheet

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/textdiff"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// changes leaves out hidden files, such as git's and an editor's.
func (t *trial) changes() ([]tree.Change, error) {
	changes, err := tree.Diff(t.Before, t.After)
	return slices.DeleteFunc(changes, func(change tree.Change) bool {
		return !change.IsWrite() || strings.Contains("/"+change.Path, "/.")
	}), err
}

// listChanges gives a diff for each file, but for one that is protected or was only moved.
func (t *trial) listChanges(changes []tree.Change) *list {
	listed := t.newList("CHANGE", changeBytes)
	movedFrom, moved := findExactMoves(changes)
	for _, change := range changes {
		switch {
		case moved[change.Path]: // It is listed where it went.
		case listed.isFull():
			listed.leftOut++
		case movedFrom[change.Path] != "":
			listed.add("", movedFrom[change.Path]+" was moved, unchanged, to "+change.Path)
		case t.isProtected(change.Path):
			listed.add("(its text is withheld)", change.Path)
		default:
			listed.add("", prose.Normalise(textdiff.Unified(change)))
		}
	}
	return listed
}

// findExactMoves maps each new file to one that is gone and had the same bytes. Moved holds those that are gone.
func findExactMoves(changes []tree.Change) (movedFrom map[string]string, moved map[string]bool) {
	gone := map[[sha256.Size]byte]string{}
	for _, change := range changes {
		if change.Exists() {
			continue
		}
		if data, err := change.Before.Bytes(); err == nil {
			gone[sha256.Sum256(data)] = change.Path
		}
	}
	movedFrom, moved = map[string]string{}, map[string]bool{}
	for _, change := range changes {
		if change.Existed() {
			continue
		}
		data, err := change.After.Bytes()
		source := gone[sha256.Sum256(data)]
		if err == nil && source != "" && !moved[source] {
			movedFrom[change.Path] = source
			moved[source] = true
		}
	}
	return movedFrom, moved
}

// sources gives, as they were, the files that the task or the work refers to, and those that were changed or read.
// The likeliest to matter come first.
func (t *trial) sources(changes []tree.Change) *list {
	names := t.filesReferredTo()
	for _, change := range changes {
		names = append(names, change.Path)
	}
	names = append(names, t.Trace.Reads...)

	sources := t.newList("SOURCE", sourceBytes)
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] || t.Before[name].Kind != tree.File {
			continue
		}
		seen[name] = true
		if sources.isFull() || t.isProtected(name) {
			sources.leftOut++
			continue
		}
		data, err := t.Before[name].Bytes()
		text := prose.Decode(data)
		if err != nil || strings.Contains(text, "\x00") {
			sources.add("(its content cannot be shown)", name)
			continue
		}
		sources.add("", name+"\n\n"+prose.Normalise(text))
	}
	return sources
}

// filesReferredTo lists those that a prompt or a question names, and those that the text in a scope links to.
func (t *trial) filesReferredTo() []string {
	paths := t.Before.Paths()
	index := wikilink.NewIndex(paths)
	var names []string
	resolve := func(from string, links []wikilink.Link) {
		for _, link := range links {
			if name, found := index.Resolve(from, link); found {
				names = append(names, name)
			}
		}
	}
	asked := t.fixture.Prompts()
	for _, query := range t.queries {
		asked = append(asked, query.Ask)
	}
	words := strings.Join(asked, "\n\n")
	resolve("", wikilink.Parse([]byte(words)))
	resolve("", wordsLikePaths(words))
	for _, name := range paths {
		if strings.Contains(name, " ") && strings.Contains(words, name) {
			names = append(names, name)
		}
	}
	for _, query := range t.queries {
		for _, written := range query.Written {
			resolve(written.Path, wikilink.Parse([]byte(written.Text)))
		}
	}
	return names
}

// wordsLikePaths takes each word with a slash or an extension as a link.
func wordsLikePaths(text string) []wikilink.Link {
	var links []wikilink.Link
	for word := range strings.FieldsSeq(text) {
		word = strings.Trim(word, "`'\"“”‘’()@.,;:?!")
		if strings.ContainsAny(word, "./") {
			links = append(links, wikilink.Link{Target: word})
		}
	}
	return links
}
