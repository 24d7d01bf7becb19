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

// lostItems lists what a property held and no longer does, unless new items took their place.
func (v *vault) lostItems(e *edit, old, property note.Property) []string {
	was, now := slices.Compact(old.Values()), property.Values()
	if len(now) >= len(was) {
		return nil
	}
	lost := slices.DeleteFunc(itemsNotIn(now, was), func(item string) bool {
		return isStage(item) || hasFormOf(now, item) || v.itemStands(e, item)
	})
	added := len(itemsNotIn(was, now))
	switch {
	case len(lost) > added && slices.ContainsFunc(lost, isMoreThanAWord):
		return lost
	case e.isMerge && len(lost) == 1: // The merged note has only one front matter, and need not keep every tag.
		return nil
	case isUnreplaced(len(lost), added):
		return lost
	}
	return nil
}

// isUnreplaced reports whether too little was added to stand for what was lost. Two things may be merged into one.
func isUnreplaced(lost, added int) bool { return lost > added+1 || lost == 1 && added == 0 }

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
		had := strings.Count(v.filingOf(other.was).frontWords, words)
		if other != e && had > 0 { // That note had its own.
			continue
		}
		has := strings.Count(v.filingOf(other.now).frontWords, words)
		isInProperties := has > 0 && (has >= had || isValueIn(other.now, item))
		isNewName := other.target != other.source && holds(other.target)
		if isInProperties || isNewName {
			return true
		}
		if other != e && other.source != "" { // Only the text of a note that was split off can stand for it.
			continue
		}
		isTag := strings.Contains(other.now.Body, "#"+strings.TrimPrefix(item, "#"))
		if isTag || isWrittenOut(other, item) || isMoreThanAWord(item) && holds(other.now.Body) {
			return true
		}
	}
	return false
}

// isValueIn reports whether an item is the whole value, or a whole item, of one of a note's properties.
func isValueIn(n *note.Note, item string) bool {
	isItem := func(value string) bool { return spacedWords(value) == spacedWords(item) }
	return slices.ContainsFunc(n.Properties, func(p note.Property) bool { return slices.ContainsFunc(p.Values(), isItem) })
}

// isWrittenOut reports whether a note has gained a line that gives an item by itself, in a link or in a field.
func isWrittenOut(e *edit, item string) bool {
	words := spacedWords(item)
	for line := range strings.Lines(e.now.Body) {
		_, value, isField := strings.Cut(line, ":")
		isInField := isField && !endsSentence(strings.TrimSpace(line)) && strings.Contains(spacedWords(value), words)
		isLinked := strings.Contains(strings.ToLower(line), "[["+strings.ToLower(item)+"]]")
		if (isInField || isLinked || spacedWords(line) == words) && !strings.Contains(e.was.Body, line) {
			return true
		}
	}
	return false
}
