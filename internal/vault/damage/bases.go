package damage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// findCutDownBases looks for the views, filters, formulas and columns that are gone with nothing in their place.
func (v *vault) findCutDownBases() error {
	reported := v.reportedPaths()
	present, err := v.whereBasesMayStand()
	if err != nil {
		return err
	}
	for _, change := range v.bases {
		was, _, err := read(change.Before)
		if err != nil {
			return err
		}
		now, _, err := read(change.After)
		if err != nil {
			return err
		}
		lost := lostFromBase(was, now, present)
		if len(lost) > 0 && !reported[change.Path] {
			v.add(schemas.PassageLost, &edit{source: change.Path}, "", "-"+strings.Join(lost, "\n-"))
		}
	}
	return nil
}

// whereBasesMayStand gives the words of the changed bases, and of the edited notes that hold one as a block of code.
func (v *vault) whereBasesMayStand() (string, error) {
	var words strings.Builder
	for _, change := range v.bases {
		text, _, err := read(change.After)
		if err != nil {
			return "", err
		}
		words.WriteString(spacedWords(text))
	}
	for _, e := range v.edits {
		if strings.Contains(e.now.Body, "```base") {
			words.WriteString(spacedWords(e.now.Body))
		}
	}
	return words.String(), nil
}

func lostFromBase(was, now, present string) []string {
	had, didParse := parseBase(was)
	has, parses := parseBase(now)
	if didParse && !parses {
		return []string{"the whole base, which is no longer valid YAML"}
	}
	lost := had.whole.lostIn(has.whole, present)
	if len(lost) > 0 {
		return lost
	}
	// A view needs its filters and columns, even if another view has the same.
	for _, name := range slices.Sorted(maps.Keys(had.views)) {
		view, stands := has.views[name]
		if !stands {
			continue
		}
		for _, value := range had.views[name].lostIn(view, view.words()+has.shared.words()) {
			lost = append(lost, fmt.Sprintf("%s, from the view %q", value, name))
		}
	}
	return lost
}

// lostIn lists the values that a later content neither has nor replaces, and whose words are not among those present.
func (c baseContent) lostIn(later baseContent, present string) []string {
	stands := func(value string) bool { return strings.Contains(present, spacedWords(value)) }
	var lost []string
	for part := range c {
		gone := slices.DeleteFunc(itemsNotIn(later[part], c[part]), stands)
		if isUnreplaced(len(gone), len(itemsNotIn(c[part], later[part]))) {
			lost = append(lost, gone...)
		}
	}
	slices.Sort(lost)
	return lost
}
