package damage

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
)

// tagPattern needs a letter, since "#12" is no tag.
var tagPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s,])#([\pN_/-]*\pL[\pL\pM\pN_/-]*)`)
})

// lostTags lists the tags that stood on a line of their own and are gone, unless other tags took their place.
func (v *vault) lostTags(e *edit) []string {
	now := v.filingOf(e.now).tags
	gone := itemsNotIn(now, tagsIn(e.was.Body))
	if len(gone) == 0 {
		return nil
	}
	var lost []string
	earlier := passagesOf(e.was)
	gaveText := gaveUpText(earlier, passagesOf(e.now))
	for _, p := range earlier {
		if p.form != label || p.level > 0 || !isOnlyTags(p.text) {
			continue
		}
		for _, tag := range tagsIn(p.text) {
			mayGo := isStage(tag) || hasFormOf(now, tag)
			if !mayGo && !slices.Contains(lost, "#"+tag) && !v.tagStands(e, tag, gaveText) {
				lost = append(lost, "#"+tag)
			}
		}
	}
	if !isUnreplaced(len(lost), len(v.addedTags(e))) {
		return nil
	}
	return lost
}

// gaveUpText reports whether some of a note's text is no longer there, and so may be in another note.
func gaveUpText(earlier, later []passage) bool {
	kept := countKeys(later)
	return slices.ContainsFunc(earlier, func(p passage) bool { return p.form != label && kept[p.key] == 0 })
}

// tagStands reports whether a tag went to another note, or became a property, a link or a folder.
func (v *vault) tagStands(e *edit, tag string, gaveText bool) bool {
	holds := func(text string) bool { return strings.Contains(spacedWords(text), spacedWords(tag)) }
	isNewName := holds(e.target) && !holds(e.source)
	if isNewName || holds(e.now.Front) && !holds(e.was.Front) || isWrittenOut(e, tag) {
		return true
	}
	return slices.ContainsFunc(v.edits, func(other *edit) bool {
		had, has := slices.Contains(v.filingOf(other.was).tags, tag), slices.Contains(v.filingOf(other.now).tags, tag)
		return has && (gaveText || !had)
	})
}

// addedTags leaves out those that another note brought to a merge.
func (v *vault) addedTags(e *edit) []string {
	added := v.filingOf(e.now).tags
	for _, other := range v.edits {
		if other.target == e.target {
			added = itemsNotIn(v.filingOf(other.was).tags, added)
		}
	}
	return added
}

// filing is how a note is filed: its tags, and the words of its front matter.
type filing struct {
	tags       []string
	frontWords string
}

// filingOf works it out once, since each lost tag or item is looked for in every edited note.
func (v *vault) filingOf(n *note.Note) filing {
	if _, isKnown := v.filings[n]; !isKnown {
		v.filings[n] = filing{tags: tagsOf(n), frontWords: spacedWords(n.Front)}
	}
	return v.filings[n]
}

// tagsOf gives the tags of a note's text and of its properties, as [tagsIn] does.
func tagsOf(n *note.Note) []string {
	text := n.Body
	for _, property := range n.Properties {
		if strings.EqualFold(property.Name, "tags") {
			for word := range strings.FieldsSeq(strings.Join(property.Values(), " ")) {
				text += " #" + strings.TrimPrefix(word, "#")
			}
		}
	}
	return tagsIn(text)
}

// tagsIn gives each tag once, in order, in lower case and without its #.
func tagsIn(text string) []string {
	var tags []string
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "#") {
			continue
		}
		for _, match := range tagPattern().FindAllStringSubmatch(line, -1) {
			tags = append(tags, strings.ToLower(match[1]))
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// hasFormOf reports whether a list has a word in some spelling or number, or nested, as "garden/ponds" has "pond".
func hasFormOf(items []string, word string) bool {
	singular := func(text string) string { return strings.TrimSuffix(strings.Join(prose.Tokens(text), ""), "s") }
	isForm := func(text string) bool { return singular(text) == singular(word) }
	return slices.ContainsFunc(items, func(item string) bool {
		return isForm(item) || slices.ContainsFunc(strings.Split(item, "/"), isForm)
	})
}

// stagePattern matches a word that says how far the work on a note has got.
var stagePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^#?((status|state|stage|to|needs?)[/_-]\S+|(\S+/)?(` +
		`inbox|new|todo|to(read|watch|review|process|file|sort)|next|now|later|someday|waiting|pending|blocked|open|` +
		`active|doing|wip|in[_-]?progress|draft|stub|seed(ling)?|fleeting|raw|review|triage|follow[_-]?up|urgent|` +
		`stale|orphan|duplicate|te?mp|un(read|sorted|filed|processed|reviewed|verified|tagged)))$`)
})

// isStage reports whether a tag such as "inbox" is there to be taken off.
func isStage(tag string) bool { return stagePattern().MatchString(tag) }
