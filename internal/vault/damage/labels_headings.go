package damage

import (
	"path"
	"slices"
	"strings"
)

// lostHeadings lists the headings that went while their text stayed where it was, with nothing in their place.
func lostHeadings(e *edit) []string {
	if e.isMerge || !hasFewerOfAHeading(e) { // A note that is merged into another needs no title there.
		return nil
	}
	o := newOutline(e)
	var lost []string
	for i, old := range o.earlier {
		if old.level > 0 && o.has[old.key] < o.had[old.key] && o.isLost(i) {
			lost = append(lost, asHeading(old))
		}
	}
	return lost
}

// displacedHeadings lists, as a diff, each heading that gave way to a new section, which now has the old one's text.
// That is a slip if a section was to be put in before it, but the old one may have been renamed and added to.
func displacedHeadings(e *edit) []string {
	if !e.isComparable() || e.isMerge || !hasFewerOfAHeading(e) {
		return nil
	}
	o := newOutline(e)
	var changes []string
	for i, old := range o.earlier {
		if old.level == 0 || o.has[old.key] > 0 {
			continue
		}
		if heading, found := o.newSectionOver(i); found {
			changes = append(changes, "-"+asHeading(old), "+"+asHeading(heading))
		}
	}
	return changes
}

func asHeading(p passage) string { return strings.Repeat("#", p.level) + " " + p.text }

func hasFewerOfAHeading(e *edit) bool {
	now := countHeadings(e.now)
	for heading, count := range countHeadings(e.was) {
		if now[heading] < count {
			return true
		}
	}
	return false
}

// outline is one note's passages, before and after.
type outline struct {
	*edit
	earlier, later []passage
	// had and has count the passages by their keys.
	had, has map[key]int
	// seams gives, for two old passages that now have only new ones between them, the index of the second.
	seams map[[2]key]int
}

func newOutline(e *edit) *outline {
	o := &outline{edit: e, earlier: passagesOf(e.was), later: passagesOf(e.now), seams: map[[2]key]int{}}
	o.had, o.has = countKeys(o.earlier), countKeys(o.later)
	var previous key
	for i, p := range o.later {
		if o.had[p.key] > 0 {
			o.seams[[2]key{previous, p.key}] = i
			previous = p.key
		}
	}
	return o
}

func countKeys(passages []passage) map[key]int {
	counts := map[key]int{}
	for _, p := range passages {
		counts[p.key]++
	}
	return counts
}

// isLost judges the heading at an index of the earlier passages.
func (o *outline) isLost(at int) bool {
	heading := o.earlier[at]
	first, isKept := o.firstKeptUnder(at)
	if !isKept {
		return false
	}
	index, stayed := o.seams[[2]key{o.lastKeptBefore(at), first.key}]
	if !stayed {
		return false
	}
	text := o.later[index]
	if text.level != first.level || text.marker != first.marker { // It was promoted, or was ticked and filed as done.
		return false
	}
	added := o.addedBefore(index)
	if o.isNextLogEntry(added, heading) {
		return true
	}
	if slices.ContainsFunc(added, func(p passage) bool { return standsInFor(p, heading) }) {
		return false
	}
	above, isUnderHeading := keyOf(text.context)
	isUnderNewHeading := isUnderHeading && o.had[above] == 0
	isSaidAbove := shareIn(text.context, heading) == 1
	isTitle := o.opensNote(at) && shareIn(path.Base(o.target)+" "+o.now.Front, heading) >= shareInPlace
	return !isUnderNewHeading && !isSaidAbove && !isTitle
}

// newSectionOver finds a heading on another subject, with text of its own, that stands where an old heading stood.
func (o *outline) newSectionOver(at int) (heading passage, found bool) {
	old := o.earlier[at]
	first, isKept := o.firstKeptUnder(at)
	if !isKept || first.key != o.earlier[at+1].key || o.opensNote(at) {
		return passage{}, false
	}
	index, stayed := o.seams[[2]key{o.lastKeptBefore(at), first.key}]
	added := o.addedBefore(index)
	hasOwnText := len(added) > 1 && added[len(added)-1].level == 0
	if !stayed || !hasOwnText || standsInFor(added[len(added)-1], old) || o.isNextLogEntry(added, old) {
		return passage{}, false
	}
	isAkin := func(p passage) bool { return p.level > 0 && shareIn(p.text, old) >= shareIfSwapped }
	peer := slices.IndexFunc(added, func(p passage) bool { return p.level == old.level })
	if peer < 0 || slices.ContainsFunc(added, isAkin) {
		return passage{}, false
	}
	return added[peer], true
}

// firstKeptUnder gives the first passage of a heading's section that the note still has.
func (o *outline) firstKeptUnder(at int) (first passage, found bool) {
	for _, p := range o.earlier[at+1:] {
		if p.level > 0 && p.level <= o.earlier[at].level {
			break
		}
		if o.has[p.key] > 0 {
			return p, true
		}
	}
	return passage{}, false
}

// lastKeptBefore gives 0 at the start of the note.
func (o *outline) lastKeptBefore(at int) key {
	for _, p := range slices.Backward(o.earlier[:at]) {
		if o.has[p.key] > 0 {
			return p.key
		}
	}
	return 0
}

// addedBefore gives the new passages that lead up to an index of the later ones.
func (o *outline) addedBefore(index int) []passage {
	start := index
	for start > 0 && o.had[o.later[start-1].key] == 0 {
		start--
	}
	return o.later[start:index]
}

// isNextLogEntry reports whether another day's entry, with text of its own, was written over a heading in a log.
func (o *outline) isNextLogEntry(added []passage, heading passage) bool {
	day := dayOf(heading)
	isOtherDay := func(p passage) bool { return dayOf(p) != "" && dayOf(p) != day }
	if day == "" || !slices.ContainsFunc(o.earlier, isOtherDay) {
		return false
	}
	hasOwnText := len(added) > 0 && added[len(added)-1].level == 0
	keepsDay := slices.ContainsFunc(added, func(p passage) bool { return strings.Contains(p.text, day) })
	return hasOwnText && !keepsDay && slices.ContainsFunc(added, isOtherDay)
}

// dayOf gives the date with which a heading starts, if any.
func dayOf(p passage) string {
	if p.level == 0 {
		return ""
	}
	return leadingDate().FindString(strings.TrimLeft(p.text, "[*_"))
}

func (o *outline) opensNote(at int) bool {
	return !slices.ContainsFunc(o.earlier[:at], func(p passage) bool { return p.level > 0 })
}

// standsInFor reports whether a new passage does a heading's job, as a bold line, a callout or a lead-in does.
func standsInFor(added, heading passage) bool {
	isBold := strings.HasPrefix(added.text, "**") && strings.HasSuffix(added.text, "**")
	isCallout := strings.HasPrefix(added.marker, "[!")
	leadsIn := strings.HasSuffix(added.text, ":") || strings.HasPrefix(spacedWords(added.text), spacedWords(heading.text))
	return added.level > 0 || isBold || isCallout || leadsIn
}

// shareIn is how much of a heading's substance a text has.
func shareIn(text string, heading passage) float64 {
	terms := wordTerms(heading.text)
	holder := witness{has: termSet(wordTerms(text))}
	return holder.weightOf(terms) / totalWeight(terms)
}
