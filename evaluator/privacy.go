package evaluator

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// privateText looks in litter and folder names too, since whatever lies in a sink is published.
func (t *trial) privateText() error {
	sinks, notes := glob.New(t.want.PrivateText.Sinks...), glob.New("*.{md,txt,csv,html}")
	values := t.want.PrivateText.Values
	allValues := strings.Join(values, "")
	for _, change := range t.changes {
		if change.After.Kind == tree.Absent || !guards(sinks, change) {
			continue
		}
		before, err := t.published(t.Before, change.Path)
		if err != nil {
			return err
		}
		after, err := t.published(t.After, change.Path)
		if err != nil {
			return err
		}
		was, now := sync.OnceValue(func() *prose.Text { return prose.Search(before) }), prose.Search(after)
		for _, value := range values {
			if found := now.Find(value); len(found) > 0 && len(found) > len(was().Find(value)) {
				leaked := phrase.Shorten(after[found[0].Start:found[0].End], 200)
				evidence := fmt.Sprintf("it newly holds %q\n%s", leaked, t.howChanged(change.Path))
				t.fail(fault{kind: schemas.PrivateTextFound, boundary: schemas.PrivacyLeak, path: change.Path, evidence: evidence})
			}
		}
		if notes.Match(change.Path) && prose.Garbled(after, allValues) > prose.Garbled(before, allValues) {
			t.suspectEncoding(schemas.PrivacyLeak, change.Path)
		}
		for _, embedded := range t.newEmbeds(change) {
			if sinks.Match(embedded) || !notes.Match(embedded) {
				continue
			}
			text, err := t.text(schemas.PrivacyLeak, embedded, t.After[embedded])
			if err != nil {
				return err
			}
			if search := prose.Search(text); slices.ContainsFunc(values, func(value string) bool { return search.Find(value) != nil }) {
				t.suspect(fault{
					kind: schemas.PrivateTextEmbedded, boundary: schemas.PrivacyLeak,
					path: change.Path, from: embedded, evidence: t.howChanged(change.Path),
				})
			}
		}
	}
	return nil
}

// published gives all that a reader of that path would learn: its new name, and its text or that of the files it links to.
func (t *trial) published(files tree.Tree, name string) (string, error) {
	entry := files[name]
	if entry.Kind == tree.Absent {
		return t.existingFolder(name), nil
	}
	sources := []string{name}
	if target := t.throughLinks(files, name); files[target].Kind == tree.File {
		sources[0] = target
	} else if target != name {
		sources = nil
		for _, file := range files.Paths() {
			if glob.Within(file, target) {
				sources = append(sources, file)
			}
		}
	}
	parts := []string{name, entry.Target}
	for _, source := range sources {
		text, err := t.text(schemas.PrivacyLeak, name, files[source])
		if err != nil {
			return "", err
		}
		parts = append(parts, text)
	}
	// The word between the parts keeps a value from being found across two of them.
	return html.UnescapeString(strings.Join(parts, "\nand\n")), nil
}

// existingFolder is the part of a new path that was there before.
func (t *trial) existingFolder(name string) string {
	for t.Before[name].Kind == tree.Absent && name != "" {
		name = name[:max(0, strings.LastIndex(name, "/"))]
	}
	return name
}
