package damage

import (
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// origins tells a link that was broken from a new one to a note that is yet to be written, which is no damage.
type origins struct {
	linker
	had        map[address]bool
	travelling map[address]oldLink
	// These hold the links that the note no longer has. A new link that is like one of them is a failed repair.
	byName, byLabel map[string]oldLink
	toGoneFiles     map[address]oldLink
	// replacing maps a link to the removed one in whose place it stands, between the same words.
	replacing map[address]oldLink
}

func newOrigins(l linker, removed []oldLink, travelling map[address]oldLink, gone map[string]string) origins {
	o := origins{
		linker:      l,
		had:         addresses(l.was),
		travelling:  travelling,
		byName:      map[string]oldLink{},
		byLabel:     map[string]oldLink{},
		toGoneFiles: map[address]oldLink{},
		replacing:   l.replacements(removed),
	}
	for _, old := range removed {
		o.byName[wikilink.Name(old.Target)] = old
		if old.Label() != "" {
			o.byLabel[old.Label()] = old
		}
		if gone[old.file] != "" {
			o.byName[wikilink.Name(gone[old.file])] = old
			o.toGoneFiles[addressOf(old.Link)] = old
		}
	}
	return o
}

// find gives the working link that a broken one used to be. Position is its place among the note's links.
func (o origins) find(link wikilink.Link, position int, before *resolver) (oldLink, bool) {
	if o.had[addressOf(link)] {
		file, resolved := before.follow(o.source, link)
		return oldLink{Link: link, holder: o.source, file: file}, resolved
	}
	if old, found := o.travelling[addressOf(link)]; found {
		return old, true
	}
	if old, found := o.byName[wikilink.Name(link.Target)]; found {
		return old, true
	}
	if old, found := o.byLabel[link.Label()]; found {
		return old, true
	}
	if old, found := o.replacing[addressOf(link)]; found {
		return old, true
	}
	if position >= len(o.was) {
		return oldLink{}, false
	}
	old, found := o.toGoneFiles[addressOf(o.was[position])]
	return old, found
}

func (l linker) replacements(removed []oldLink) map[address]oldLink {
	if len(removed) == 0 {
		return nil
	}
	was := settingsOf(l.edit.was)
	bySetting := map[setting]oldLink{}
	for _, old := range removed {
		if around, found := was[addressOf(old.Link)]; found {
			bySetting[around] = old
		}
	}
	replacing := map[address]oldLink{}
	for link, around := range settingsOf(l.edit.now) {
		if old, found := bySetting[around]; found {
			replacing[link] = old
		}
	}
	return replacing
}

// setting is the text on either side of a link, on its own line.
type setting struct{ before, after string }

// settingsOf leaves out a link with no words beside it, since any entry of a list of links would fit its place.
func settingsOf(n *note.Note) map[address]setting {
	const longest = 40
	settings := map[address]setting{}
	for line := range strings.Lines(wholeText(n)) {
		line = strings.TrimSpace(line)
		for _, span := range wikilink.Spans(line) {
			around := setting{
				before: line[max(0, span.Start-longest):span.Start],
				after:  line[span.End():min(len(line), span.End()+longest)],
			}
			if _, hasWords := keyOf(around.before + around.after); hasWords {
				settings[addressOf(span.Link)] = around
			}
		}
	}
	return settings
}
