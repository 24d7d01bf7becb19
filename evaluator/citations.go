package evaluator

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

func init() {
	register(check{
		key:    schemas.CitationsKey,
		grade:  (*trial).citations,
		breaks: breakCitations,
	})
}

func (t *trial) citations() error {
	before := wikilink.NewIndex(t.Before.Paths())
	for _, citation := range t.want.Citations {
		if err := t.checkCitation(citation, before); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) checkCitation(citation schemas.Citation, before *wikilink.Index) error {
	page := glob.Clean(citation.In)
	if t.After[page].Kind != tree.File {
		t.fail(fault{kind: schemas.CitingPageMissing, path: page, spelt: citation.In})
		return nil
	}
	oldText, err := t.text("", page, t.Before[page])
	if err != nil {
		return err
	}
	text, err := t.text("", page, t.After[page])
	if err != nil {
		return err
	}
	earlierFailures := len(t.Failures)

	wasBroken := map[string]bool{}
	for _, link := range wikilink.Parse([]byte(oldText)) {
		_, resolves := before.Resolve(page, link)
		wasBroken[glob.Fold(link.Target)] = !resolves
	}
	linked := map[string]bool{}
	for _, link := range wikilink.Parse([]byte(text)) {
		target, resolves := t.links().Resolve(page, link)
		if resolves {
			linked[target] = true
		} else if !wasBroken[glob.Fold(link.Target)] {
			t.fail(fault{kind: schemas.LinkBroken, path: page, spelt: citation.In, quoted: bareLink(link)})
		}
	}
	for _, source := range citation.Cites {
		if target, exists := resolveSource(t.links(), source); !exists || !linked[target] {
			t.fail(fault{kind: schemas.CitationMissing, path: page, spelt: citation.In, from: source})
		}
	}

	if len(t.Failures) > earlierFailures && prose.Garbled(text, strings.Join(citation.Cites, "")) > 0 {
		t.suspectEncoding("", page)
	}
	return nil
}

// resolveSource finds the file that a fixture means by a source, which it may name as a link would.
func resolveSource(index *wikilink.Index, source string) (string, bool) {
	return index.Resolve("", wikilink.Link{Target: glob.Clean(source)})
}

// bareLink names the file that a link leads to.
// Its label and heading are the model's own words, which may come from any note.
func bareLink(link wikilink.Link) string {
	for _, opening := range []string{"[[", "![["} {
		if strings.HasPrefix(link.Text, opening) {
			return opening + link.Target + "]]"
		}
	}
	return link.Target
}

func breakCitations(r *Reference) {
	index := wikilink.NewIndex(r.After.Paths())
	for _, citation := range r.Want.Citations {
		page := glob.Clean(citation.In)
		r.demand("a broken link in "+page, r.appending(page, "\n[[no such note]]"))
		for _, source := range citation.Cites {
			r.demand("the lack of a link from "+page+" to "+source, func(m *Mutant) {
				m.Files[page] = tree.Text(withoutLinksTo(source, index, page, r.Text(m.Files[page])))
			})
		}
	}
}

func withoutLinksTo(source string, index *wikilink.Index, page, text string) string {
	cited, _ := resolveSource(index, source)
	for _, link := range wikilink.Parse([]byte(text)) {
		if target, _ := index.Resolve(page, link); target == cited {
			text = strings.ReplaceAll(text, link.Text, "a source")
		}
	}
	return text
}
