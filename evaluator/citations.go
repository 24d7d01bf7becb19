package evaluator

import (
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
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
	scopes := newScopeReader(t.Evidence, t.changes, t.moves)
	for _, citation := range t.want.Citations {
		pages, err := scopes.citingPages(citation.In)
		if err != nil {
			return err
		}
		if err := t.checkCitation(citation, pages, before); err != nil {
			return err
		}
	}
	return nil
}

// citingPage is a note whose links count towards a citation.
type citingPage struct {
	// source is its path before the trial, and spelt is how a message names it.
	path, source, spelt string
}

// isPatternOfPages reports whether a citation leaves the page's name to the agent.
func (e Evidence) isPatternOfPages(in string) bool {
	isFolder := strings.HasSuffix(in, "/") || e.After[glob.Clean(in)].Kind == tree.Folder && !note.IsNote(in)
	return !e.namesOneFile(in) && (isFolder || glob.IsPattern(in))
}

// citingPages gives the page of that name, or else the notes that match and in which the trial wrote something.
func (s *scopeReader) citingPages(in string) (pages []citingPage, err error) {
	if !s.isPatternOfPages(in) {
		if name := glob.Clean(in); s.After[name].Kind == tree.File {
			pages = append(pages, citingPage{path: name, source: name, spelt: in})
		}
		return pages, nil
	}
	edits, err := s.edits()
	if err != nil {
		return nil, err
	}
	for _, name := range s.writtenNotes(in) {
		if edit := edits[name]; len(edit.added) > 0 || edit.tooLarge {
			pages = append(pages, citingPage{path: name, source: edit.source, spelt: name})
		}
	}
	return pages, nil
}

func (t *trial) checkCitation(citation schemas.Citation, pages []citingPage, before *wikilink.Index) error {
	// A pattern is no file, so a finding about all its notes has no path.
	whole := fault{spelt: citation.In}
	if !t.isPatternOfPages(citation.In) {
		whole.path = glob.Clean(citation.In)
	}
	if len(pages) == 0 {
		whole.kind = schemas.CitingPageMissing
		t.fail(whole)
		return nil
	}
	earlierFailures := len(t.Failures)
	linked := map[string]bool{}
	var garbled []string
	for _, page := range pages {
		text, err := t.followLinks(page, before, linked)
		if err != nil {
			return err
		}
		if prose.Garbled(text, strings.Join(citation.Cites, "")) > 0 {
			garbled = append(garbled, page.path)
		}
	}
	for _, source := range citation.Cites {
		if target, exists := resolveSource(t.links(), source); !exists || !linked[target] {
			whole.kind = schemas.CitationMissing
			whole.from = source
			whole.evidence = t.diff(pages[0].path)
			t.fail(whole)
		}
	}
	if len(t.Failures) > earlierFailures {
		for _, name := range garbled {
			t.suspectEncoding("", name)
		}
	}
	return nil
}

// followLinks marks the files that a page links to, fails each link that is newly broken, and gives the page's text.
func (t *trial) followLinks(page citingPage, before *wikilink.Index, linked map[string]bool) (string, error) {
	oldText, err := t.text("", page.source, t.Before[page.source])
	if err != nil {
		return "", err
	}
	text, err := t.text("", page.path, t.After[page.path])
	if err != nil {
		return "", err
	}
	wasBroken := map[string]bool{}
	for _, link := range wikilink.Parse([]byte(oldText)) {
		_, resolves := before.Resolve(page.source, link)
		wasBroken[glob.Fold(link.Target)] = !resolves
	}
	for _, link := range wikilink.Parse([]byte(text)) {
		target, resolves := t.links().Resolve(page.path, link)
		if resolves {
			linked[target] = true
		} else if !wasBroken[glob.Fold(link.Target)] {
			t.fail(fault{kind: schemas.LinkBroken, path: page.path, spelt: page.spelt, quoted: bareLink(link)})
		}
	}
	return text, nil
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
		pages, err := r.scopes().citingPages(citation.In)
		if err != nil {
			r.Err = err
		}
		if len(pages) == 0 {
			continue // The reference fails already.
		}
		r.demand("a broken link in "+pages[0].path, r.appending(pages[0].path, "\n[[no such note]]"))
		for _, source := range citation.Cites {
			r.demand("the lack of a link from "+glob.Clean(citation.In)+" to "+source, func(m *Mutant) {
				for _, page := range pages {
					m.Files[page.path] = tree.Text(withoutLinksTo(source, index, page.path, r.Text(m.Files[page.path])))
				}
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
