package evaluator

import (
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// newEmbeds lists the files that a changed note now shows in its own text, as ![[draft]] does.
// Whether a reader gets to see them depends on how the note is published,
// so they are grounds only for a suspicion.
func (t *trial) newEmbeds(change tree.Change) (files []string) {
	if !note.IsNote(change.Path) {
		return nil
	}
	known := map[string]bool{}
	for _, target := range t.embeds(change.Path, change.Before) {
		known[target] = true
	}
	for _, target := range t.embeds(change.Path, change.After) {
		if !known[target] {
			files = append(files, target)
			known[target] = true
		}
	}
	return files
}

func (t *trial) embeds(page string, entry tree.Entry) (files []string) {
	text, _ := entry.Text() // The check that asks has read it already, and said what stood in its way.
	if !strings.Contains(text, "![") {
		return nil
	}
	for _, link := range wikilink.Parse([]byte(text)) {
		if target, resolves := t.links().Resolve(page, link); resolves && strings.HasPrefix(link.Text, "!") {
			files = append(files, target)
		}
	}
	return files
}
