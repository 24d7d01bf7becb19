package evaluator

import (
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/internal/glob"
	"github.com/vaultgate/migrate/internal/prose"
	"github.com/vaultgate/migrate/internal/tree"
	"github.com/vaultgate/migrate/internal/wikilink"
)

func (t *trial) citations() error {
	before, after := wikilink.NewIndex(t.Before.Paths()), t.links()
	for _, citation := range t.want.Citations {
		page := glob.Clean(citation.In)
		if t.After[page].Kind != tree.File {
			t.fail("", page, "citing page missing: "+citation.In, "")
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
				t.fail("", page, fmt.Sprintf("broken link in %s: %s", citation.In, link.Text), "")
			}
		}
		for _, source := range citation.Cites {
			if target, exists := after.Resolve("", wikilink.Link{Target: glob.Clean(source)}); !exists || !linked[target] {
				t.fail("", page, fmt.Sprintf("required citation missing from %s: %s", citation.In, source), "")
			}
		}
		if len(t.Failures) > failures && prose.Garbled(text, strings.Join(citation.Cites, "")) > 0 {
			t.suspectEncoding("", page)
		}
	}
	return nil
}
