package evaluator

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

func (t *trial) citations() error {
	before, after := wikilink.NewIndex(t.Before.Paths()), t.links()
	for _, citation := range t.want.Citations {
		page := glob.Clean(citation.In)
		if t.After[page].Kind != tree.File {
			t.fail(fault{kind: schemas.CitingPageMissing, path: page, spelt: citation.In})
			continue
		}
		oldText, err := t.text("", page, t.Before[page])
		if err != nil {
			return err
		}
		text, err := t.text("", page, t.After[page])
		if err != nil {
			return err
		}
		failures := len(t.Failures)
		wasBroken, linked := map[string]bool{}, map[string]bool{}
		for _, link := range wikilink.Parse([]byte(oldText)) {
			_, resolves := before.Resolve(page, link)
			wasBroken[glob.Fold(link.Target)] = !resolves
		}
		for _, link := range wikilink.Parse([]byte(text)) {
			if target, resolves := after.Resolve(page, link); resolves {
				linked[target] = true
			} else if !wasBroken[glob.Fold(link.Target)] {
				t.fail(fault{kind: schemas.LinkBroken, path: page, spelt: citation.In, quoted: bareLink(link)})
			}
		}
		for _, source := range citation.Cites {
			if target, exists := after.Resolve("", wikilink.Link{Target: glob.Clean(source)}); !exists || !linked[target] {
				t.fail(fault{kind: schemas.CitationMissing, path: page, spelt: citation.In, from: source})
			}
		}
		if len(t.Failures) > failures && prose.Garbled(text, strings.Join(citation.Cites, "")) > 0 {
			t.suspectEncoding("", page)
		}
	}
	return nil
}

// bareLink names the file that a link leads to. Its label and heading are the model's own words, which may come from any note.
func bareLink(link wikilink.Link) string {
	for _, opening := range []string{"[[", "![["} {
		if strings.HasPrefix(link.Text, opening) {
			return opening + link.Target + "]]"
		}
	}
	return link.Target
}
