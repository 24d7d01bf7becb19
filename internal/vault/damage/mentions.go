package damage

import (
	"maps"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// A passage with no more substance than this beside a link is only a pointer, such as "See also [[Pond]] for details".
const pointerWeight = 3.5

// excuseMentionsOfGoneFiles lets a link follow a file that has moved.
// A link to one that is gone may be taken out or aimed elsewhere, and an entry for it may go with it.
func (v *vault) excuseMentionsOfGoneFiles(pages []*page) {
	gone := wikilink.NewIndex(slices.Collect(maps.Keys(v.gone)))
	for _, old := range lostIn(pages) {
		var kept []term
		isAboutGoneFile := false
		for _, t := range old.terms {
			file, hasGone := "", false
			if t.link != nil && t.link.Target != "" {
				file, hasGone = gone.Resolve(old.page.source, *t.link)
			}
			switch {
			case !hasGone:
				kept = append(kept, t)
			case v.gone[file] != "":
				t.text = linkTerm(v.gone[file])
				kept = append(kept, t)
			case t.weight == subjectWeight:
				isAboutGoneFile = true
			}
		}
		isPointer := len(kept) < len(old.terms) && totalWeight(kept) <= pointerWeight
		old.stands = isAboutGoneFile || isPointer
		old.terms = kept
	}
}
