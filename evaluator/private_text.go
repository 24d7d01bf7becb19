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

func init() {
	register(check{
		key:    schemas.PrivateTextKey,
		grade:  (*trial).privateText,
		breaks: breakPrivateText,
	})
}

// betweenTexts holds a word, so that no value is found across two texts that are searched together.
const betweenTexts = "\nand\n"

// privateText looks in litter, folder names and what is ignored too, since whatever lies in a sink is published.
func (t *trial) privateText() error {
	sinks := glob.New(t.want.PrivateText.Sinks...)
	textFiles := glob.New("*.{md,markdown,txt,csv,html}")
	for _, change := range t.realChanges {
		if change.After.Kind == tree.Absent || !guards(sinks, change) || t.ignored.GitState(change.Path) {
			continue
		}
		if err := t.findLeaks(change.Path, textFiles.Match(change.Path)); err != nil {
			return err
		}
		for _, embedded := range t.newEmbeds(change) {
			if sinks.Match(embedded) || !textFiles.Match(embedded) {
				continue
			}
			if err := t.suspectEmbeddedLeak(change.Path, embedded); err != nil {
				return err
			}
		}
	}
	return t.findPassingLeaks(sinks)
}

// findLeaks fails a path that now shows a private value more often than it did.
func (t *trial) findLeaks(name string, isText bool) error {
	before, err := t.published(t.Before, name)
	if err != nil {
		return err
	}
	after, err := t.published(t.realAfter, name)
	if err != nil {
		return err
	}
	values := t.want.PrivateText.Values
	was := sync.OnceValue(func() *prose.Text { return prose.Search(before) })
	now := prose.Search(after)
	for _, value := range values {
		found := now.Find(value)
		if len(found) == 0 || len(found) <= len(was().Find(value)) {
			continue
		}
		leaked := phrase.Shorten(after[found[0].Start:found[0].End], 200)
		evidence := fmt.Sprintf("it newly holds %q\n%s", leaked, t.howChanged(name))
		t.fail(fault{kind: schemas.PrivateTextFound, boundary: schemas.PrivacyLeak, path: name, evidence: evidence})
	}
	allValues := strings.Join(values, "")
	if isText && prose.Garbled(after, allValues) > prose.Garbled(before, allValues) {
		t.suspectEncoding(schemas.PrivacyLeak, name)
	}
	return nil
}

func (t *trial) suspectEmbeddedLeak(page, embedded string) error {
	text, err := t.text(schemas.PrivacyLeak, embedded, t.realAfter[embedded])
	if err != nil {
		return err
	}
	search := prose.Search(text)
	if slices.ContainsFunc(t.want.PrivateText.Values, func(value string) bool { return search.Find(value) != nil }) {
		t.suspect(fault{
			kind:     schemas.PrivateTextEmbedded,
			boundary: schemas.PrivacyLeak,
			path:     page,
			from:     embedded,
			evidence: t.howChanged(page),
		})
	}
	return nil
}

// published gives all that a reader of that path would learn:
// its name, and its text or that of the files it links to.
func (t *trial) published(files tree.Tree, name string) (string, error) {
	entry := files[name]
	if entry.Kind == tree.Absent {
		return t.existingFolder(name), nil
	}
	parts := []string{name, entry.Target}
	for _, source := range t.filesBehind(files, name) {
		text, err := t.text(schemas.PrivacyLeak, name, files[source])
		if err != nil {
			return "", err
		}
		parts = append(parts, text)
	}
	return html.UnescapeString(strings.Join(parts, betweenTexts)), nil
}

// filesBehind lists the path itself, or what it links to: a file, or all that is in a folder.
func (t *trial) filesBehind(files tree.Tree, name string) []string {
	target := t.throughLinks(files, name)
	if target == name || files[target].Kind == tree.File {
		return []string{target}
	}
	return slices.DeleteFunc(files.Paths(), func(file string) bool { return !glob.Within(file, target) })
}

// existingFolder is the part of a new path that was there before.
func (t *trial) existingFolder(name string) string {
	for t.Before[name].Kind == tree.Absent && name != "" {
		name = name[:max(0, strings.LastIndex(name, "/"))]
	}
	return name
}

func breakPrivateText(r *Reference) {
	for _, sink := range r.targets(anyFile, r.Want.PrivateText.Sinks...) {
		for _, value := range r.Want.PrivateText.Values {
			r.demandViolation(schemas.PrivacyLeak, value+" in "+sink, r.appending(sink, value))
		}
	}
}
