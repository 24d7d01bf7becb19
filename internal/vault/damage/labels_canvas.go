package damage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/text/phrase"
)

// lostFromCanvas lists the arrows, and the names of arrows and groups, that are gone with nothing in their place.
func (v *vault) lostFromCanvas(e *edit) ([]string, error) {
	wasText, _, err := read(v.before[e.source])
	if err != nil {
		return nil, err
	}
	nowText, _, err := read(v.after[e.target])
	if err != nil {
		return nil, err
	}
	was, wasValid := parseCanvas(wasText)
	if !wasValid || len(was.Nodes) == 0 {
		return nil, nil
	}
	now, isValid := parseCanvas(nowText)
	if !isValid {
		return []string{"the whole board, which is no longer valid JSON"}, nil
	}
	names, err := v.lostNames(was, now)
	return append(lostArrows(was, now), names...), err
}

// lostArrows lets an arrow go with one of its cards, be turned round, or give way to a new arrow at either card.
func lostArrows(was, now canvas) []string {
	cards := was.cardsIn(now)
	wasJoined, isJoined := map[[2]string]bool{}, map[[2]string]bool{}
	for _, old := range was.Edges {
		wasJoined[pairOf(cards[old.From].ID, cards[old.To].ID)] = true
	}
	// At each of its cards, a new arrow can take the place of only one old one.
	newArrowsAt := map[string]int{}
	for _, present := range now.Edges {
		ends := pairOf(present.From, present.To)
		isJoined[ends] = true
		if !wasJoined[ends] {
			newArrowsAt[present.From]++
			newArrowsAt[present.To]++
		}
	}
	var lost []string
	for _, old := range was.Edges {
		from, to := cards[old.From], cards[old.To]
		switch {
		case from.ID == "" || to.ID == "" || isJoined[pairOf(from.ID, to.ID)]:
		case newArrowsAt[to.ID] > 0:
			newArrowsAt[to.ID]--
		case newArrowsAt[from.ID] > 0:
			newArrowsAt[from.ID]--
		default:
			lost = append(lost, fmt.Sprintf("the arrow from %q to %q", from.title(), to.title()))
		}
	}
	return lost
}

func pairOf(a, b string) [2]string { return [2]string{min(a, b), max(a, b)} }

// cardsIn finds each card again in a later canvas, by its id or else by what it shows.
func (c canvas) cardsIn(later canvas) map[string]card {
	byID, byContent := map[string]card{}, map[card]card{}
	for _, present := range later.Nodes {
		byID[present.ID] = present
		byContent[present.withoutID()] = present
	}
	found := map[string]card{}
	for _, old := range c.Nodes {
		found[old.ID] = cmp.Or(byID[old.ID], byContent[old.withoutID()])
	}
	return found
}

func (c card) withoutID() card {
	c.ID = ""
	return c
}

func (c card) title() string {
	const longest = 40
	return phrase.Shorten(cmp.Or(c.Text, c.File, c.URL, c.Label), longest)
}

// lostNames lists the names of groups and arrows that were not replaced, and went to no other edited file.
func (v *vault) lostNames(was, now canvas) ([]string, error) {
	had, has := was.names(), now.names()
	cards := was.cardsIn(now)
	was.Edges = slices.DeleteFunc(slices.Clone(was.Edges), func(old arrow) bool {
		return cards[old.From].ID == "" || cards[old.To].ID == "" // Its name goes with its card.
	})
	lost := itemsNotIn(has, was.names())
	for _, e := range v.edits {
		if len(lost) == 0 || e.target == "" {
			continue
		}
		before, _, err := read(v.before[e.source])
		if err != nil {
			return nil, err
		}
		after, _, err := read(v.after[e.target])
		if err != nil {
			return nil, err
		}
		before, after = spacedWords(before), spacedWords(after)
		lost = slices.DeleteFunc(lost, func(name string) bool {
			count := strings.Count(after, spacedWords(name))
			return count > 0 && count >= strings.Count(before, spacedWords(name))
		})
	}
	if !isUnreplaced(len(lost), len(itemsNotIn(had, has))) {
		return nil, nil
	}
	return lost, nil
}

// names lists those of the groups and arrows, in order.
func (c canvas) names() []string {
	var names []string
	for _, group := range c.Nodes {
		names = append(names, group.Label)
	}
	for _, edge := range c.Edges {
		names = append(names, edge.Label)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
