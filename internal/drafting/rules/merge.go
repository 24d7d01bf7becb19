package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

// This file puts the lists of many rules into one list for each key.

// entry is one item of a key's list.
type entry struct {
	json string
	// pattern is empty unless the entry is a pattern or a place.
	pattern string
}

func (e entry) isException() bool { return glob.IsException(e.pattern) }

// block is entries that stay together and in order, with the quotes that ask for them.
type block struct {
	entries []entry
	quotes  []Quote
}

func (b block) hasException() bool { return slices.ContainsFunc(b.entries, entry.isException) }

// lists gives the entries of each key that the rule sets.
func (r Rule) lists() (map[schemas.CheckKey][]entry, error) {
	data, err := json.Marshal(r.Keys)
	if err != nil {
		return nil, err
	}
	var values map[schemas.CheckKey][]jsontext.Value
	if err := json.Unmarshal(data, &values); err != nil {
		return nil, err
	}
	lists := map[schemas.CheckKey][]entry{}
	for key, list := range values {
		lists[key] = []entry{}
		for _, value := range list {
			var place schemas.Place
			if key != schemas.ForbiddenCommandsKey {
				_ = json.Unmarshal(value, &place) // What is no place has no pattern.
			}
			lists[key] = append(lists[key], entry{json: string(value), pattern: place.Path})
		}
	}
	return lists, nil
}

// canClash reports whether the rule could be one that [merge] refuses.
func (r Rule) canClash() bool {
	return r.Keys.Sets(schemas.AllowedWritesKey) || slices.ContainsFunc(r.Keys.Paths(), glob.IsException)
}

// merge gives each key's blocks, in an order in which the list demands just what the rules do between them.
func merge(rules []Rule) (map[schemas.CheckKey][]block, error) {
	merged := map[schemas.CheckKey][]block{}
	indexes := map[string]int{}
	for _, rule := range rules {
		lists, err := rule.lists()
		if err != nil {
			return nil, err
		}
		for key, list := range lists {
			for _, entries := range cut(key, list) {
				identity := fmt.Sprintf("%s %q", key, entries)
				if _, isKnown := indexes[identity]; !isKnown {
					indexes[identity] = len(merged[key])
					merged[key] = append(merged[key], block{entries: entries})
				}
				same := &merged[key][indexes[identity]]
				if !slices.Contains(same.quotes, rule.Quote) {
					same.quotes = append(same.quotes, rule.Quote)
				}
			}
		}
	}
	if len(merged[schemas.AllowedWritesKey]) > 1 {
		return nil, errors.New("another rule already gives allowed_writes, and each list would loosen the other")
	}
	for _, key := range schemas.CheckKeys() {
		ordered, found := exceptionsFirst(merged[key])
		if !found {
			return nil, fmt.Errorf("its exceptions and those of another rule of %s would loosen each other", key)
		}
		if len(ordered) > 0 {
			merged[key] = ordered
		}
	}
	return merged, nil
}

// cut parts a list into single entries, unless it means something only as a whole.
func cut(key schemas.CheckKey, list []entry) [][]entry {
	if key == schemas.AllowedWritesKey || slices.ContainsFunc(list, entry.isException) {
		return [][]entry{list}
	}
	return slices.Collect(slices.Chunk(list, 1))
}

// exceptionsFirst orders blocks so that none follows one that it would loosen. There may be no such order.
func exceptionsFirst(blocks []block) (ordered []block, found bool) {
	var waiting, plain []block
	for _, b := range blocks {
		if b.hasException() {
			waiting = append(waiting, b)
		} else {
			plain = append(plain, b)
		}
	}
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(b block) bool { return !slices.ContainsFunc(waiting, b.isLoosenedBy) })
		if next < 0 {
			return nil, false
		}
		ordered = append(ordered, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	return append(ordered, plain...), true
}

// isLoosenedBy reports whether another block, if it came later, might take a path out of this one.
func (b block) isLoosenedBy(other block) bool {
	if slices.Equal(b.entries, other.entries) {
		return false
	}
	for _, exception := range other.entries {
		if exception.isException() && b.mayLose(exception) {
			return true
		}
	}
	return false
}

func (b block) mayLose(exception entry) bool {
	for _, own := range slices.Backward(b.entries) {
		if own == exception {
			return false // It is already taken out of all that comes before.
		}
		if !own.isException() && mayOverlap(own.pattern, exception.pattern[1:]) {
			return true
		}
	}
	return false
}

// mayOverlap is false only for two patterns that start at the root and part ways before any wildcard.
func mayOverlap(a, b string) bool {
	if !strings.Contains(a, "/") || !strings.Contains(b, "/") {
		return true
	}
	partsOfA := strings.Split(glob.Fold(a), "/")
	partsOfB := strings.Split(glob.Fold(b), "/")
	for i := range min(len(partsOfA), len(partsOfB)) {
		if isOpen(partsOfA[i]) || isOpen(partsOfB[i]) {
			return true
		}
		if partsOfA[i] != partsOfB[i] {
			return false
		}
	}
	return true
}

// isOpen reports whether a part of a pattern can stand for more than one name.
func isOpen(part string) bool { return part == "." || strings.ContainsAny(part, "*?[{") }

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
