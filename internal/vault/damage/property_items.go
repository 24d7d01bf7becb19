package damage

import (
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

// This file finds the items that were dropped from a list or a nested property.

func (v *vault) findLostItems(e *edit) {
	present := propertiesByName(e.now)
	for _, old := range e.was.Properties {
		property, found := present[strings.ToLower(old.Name)]
		if !found || property.Text == old.Text || isLeftBlank(old, property) {
			continue
		}
		lost := v.lostItems(e, old, property)
		if len(lost) > 0 {
			v.add(schemas.PropertyLost, e, old.Name, old.Name+" no longer holds:\n-"+strings.Join(lost, "\n-"))
		}
	}
}

// lostItems lists what a property held and no longer does, unless as many new items took their place.
// One word may go, since a tag such as "inbox" is there to be taken off.
func (v *vault) lostItems(e *edit, old, property note.Property) []string {
	was, now := slices.Compact(old.Values()), property.Values()
	if len(now) >= len(was) {
		return nil
	}
	lost := slices.DeleteFunc(itemsNotIn(now, was), func(item string) bool { return v.itemStands(e, item) })
	unreplaced := len(lost) - len(itemsNotIn(was, now))
	if unreplaced < 1 || unreplaced == 1 && !slices.ContainsFunc(lost, isMoreThanAWord) {
		return nil
	}
	return lost
}

// itemsNotIn takes two lists that are in order.
func itemsNotIn(others, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		_, found := slices.BinarySearch(others, item)
		return found
	})
}

// isMoreThanAWord is true of a phrase, a link, an address and a nested key with its value.
func isMoreThanAWord(item string) bool { return strings.ContainsAny(item, " [:") }

// itemStands reports whether an item was only moved, or is a link to a note that is gone.
func (v *vault) itemStands(e *edit, item string) bool {
	for _, link := range wikilink.Spans(item) {
		for name := range v.gone {
			if wikilink.Name(name) == wikilink.Name(link.Target) {
				return true
			}
		}
	}
	words := spacedWords(item)
	holds := func(text string) bool { return strings.Contains(spacedWords(text), words) }
	for _, other := range v.edits {
		if other != e && other.source != "" { // It may go to a note that was split off, but any other had its own.
			continue
		}
		isTag := strings.Contains(other.now.Body, "#"+strings.TrimPrefix(item, "#"))
		if isTag || holds(other.now.Front) || isMoreThanAWord(item) && holds(other.now.Body) {
			return true
		}
	}
	return false
}
