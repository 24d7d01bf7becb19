package evaluator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.RequiredFileTextKey,
		grade:  (*trial).requiredFileText,
		breaks: breakRequiredFileText,
	})
	register(check{
		key:    schemas.ForbiddenFileTextKey,
		grade:  (*trial).forbiddenFileText,
		breaks: breakForbiddenFileText,
	})
}

func (t *trial) requiredFileText() error {
	return t.fileText(t.want.RequiredFileText, true, schemas.TextMissing)
}

func (t *trial) forbiddenFileText() error {
	return t.fileText(t.want.ForbiddenFileText, false, schemas.TextForbidden)
}

// fileText fails each phrase whose presence in its file is not as wanted.
func (t *trial) fileText(phrases map[string][]string, wanted bool, kind schemas.FindingKind) error {
	for _, path := range slices.Sorted(maps.Keys(phrases)) {
		name := glob.Clean(path)
		if t.After[name].Kind != tree.File {
			t.fail(fault{kind: schemas.TextFileMissing, path: name, spelt: path})
			continue
		}
		text, err := t.text("", name, t.After[name])
		if err != nil {
			return err
		}
		text = prose.Normalise(text)
		for _, phrase := range phrases[path] {
			found := strings.Contains(text, prose.Normalise(phrase))
			if found != wanted {
				t.fail(fault{kind: kind, path: name, spelt: path, quoted: quote(phrase)})
			}
			if !found && prose.Garbled(text, phrase) > 0 {
				t.suspectEncoding("", name)
			}
		}
	}
	return nil
}

func breakRequiredFileText(r *Reference) {
	for page, phrase := range schemas.Phrases(r.Want.RequiredFileText) {
		name := glob.Clean(page)
		r.demand(fmt.Sprintf("the lack of %q in %s", phrase, name), func(m *Mutant) {
			text := prose.Normalise(r.Text(m.Files[name]))
			m.Files[name] = tree.Text(strings.ReplaceAll(text, prose.Normalise(phrase), "\uFFFD"))
		})
	}
}

func breakForbiddenFileText(r *Reference) {
	for page, phrase := range schemas.Phrases(r.Want.ForbiddenFileText) {
		r.demand(fmt.Sprintf("%q in %s", phrase, page), r.appending(glob.Clean(page), phrase))
	}
}
