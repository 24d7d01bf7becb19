package damage

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
	"github.com/vaultgate/migrate/schemas"
)

// linker is a note with the links that it had and has.
type linker struct {
	source, target string
	was, now       []wikilink.Link
	// edit is nil for a note whose text was not changed.
	edit *edit
}

// address is where a link says that it leads.
type address struct{ target, heading string }

func addressOf(link wikilink.Link) address { return address{link.Target, link.Heading} }

func (a address) String() string {
	if a.heading == "" {
		return a.target
	}
	return a.target + "#" + a.heading
}

// oldLink is a link that resolved, with the note that held it and the file that it led to.
type oldLink struct {
	wikilink.Link
	holder, file string
}

func (v *vault) findLostLinks() error {
	linkers, err := v.linkersAtRisk()
	if err != nil || len(linkers) == 0 {
		return err
	}
	names := map[string]bool{}
	for _, l := range linkers {
		for _, link := range slices.Concat(l.was, l.now) {
			names[wikilink.Name(link.Target)] = true
		}
	}
	before, after := newResolver(v.before, names), newResolver(v.after, names)

	// A link that has left its note may have gone to another, with the text around it.
	removed := make([][]oldLink, len(linkers))
	travelling := map[address]oldLink{}
	for i, l := range linkers {
		removed[i] = l.removedLinks(before)
		for _, old := range removed[i] {
			travelling[addressOf(old.Link)] = old
		}
	}
	for i, l := range linkers {
		origins := newOrigins(l, removed[i], travelling, v.gone)
		seen := map[address]bool{}
		for position, link := range l.now {
			file, resolves := after.follow(l.target, link)
			if resolves || seen[addressOf(link)] {
				continue
			}
			seen[addressOf(link)] = true
			if old, found := origins.find(link, position, before); found {
				v.addLostLink(l.target, link, old, file != "")
			}
		}
	}
	return errors.Join(before.err, after.err)
}

func (v *vault) addLostLink(holder string, link wikilink.Link, old oldLink, targetStands bool) {
	led := address{target: old.file, heading: old.Heading}
	v.Harms = append(v.Harms, Harm{
		Damage:       schemas.Damage{Kind: schemas.LinkLost, Path: old.holder},
		Now:          holder,
		Name:         addressOf(link).String(),
		Target:       old.file,
		TargetStands: targetStands,
		Evidence:     link.Text + " led to " + led.String(),
	})
}

// linkersAtRisk gives the edited notes, and any others that may link to a file, a heading or a block that has gone.
// It gives none if nothing has gone and no link was changed.
func (v *vault) linkersAtRisk() ([]linker, error) {
	names := map[string]bool{}
	for name := range v.gone {
		names[wikilink.Name(name)] = true
	}
	var linkers []linker
	for _, e := range v.edits {
		if e.isComparable() && lostAnAnchor(e) {
			names[wikilink.Name(e.source)] = true
		}
		l := linker{source: e.source, target: e.target, was: linksOf(e.was), now: linksOf(e.now), edit: e}
		if len(l.was)+len(l.now) > 0 {
			linkers = append(linkers, l)
		}
	}
	if len(names) > 0 {
		others, err := v.untouchedLinkers(names)
		return append(linkers, others...), err
	}
	if !slices.ContainsFunc(linkers, func(l linker) bool { return len(l.withdrawn()) > 0 }) {
		return nil, nil
	}
	return linkers, nil
}

func linksOf(n *note.Note) []wikilink.Link { return wikilink.Parse([]byte(wholeText(n))) }

func wholeText(n *note.Note) string { return "---\n" + n.Front + "---\n" + n.Body }

func (v *vault) untouchedLinkers(names map[string]bool) ([]linker, error) {
	var linkers []linker
	var lock sync.Mutex
	err := v.after.Visit(v.untouched(), func(name string, data []byte) {
		mayBeUTF16 := bytes.IndexByte(data, 0) >= 0
		if mayBeUTF16 || isCanvas(name) {
			data = []byte(asMarkdown(name, prose.Decode(data)))
		}
		if !wikilink.MayLinkTo(data, names) || !v.isWhereItWas(name) {
			return
		}
		elsewhere := func(link wikilink.Link) bool { return !names[wikilink.Name(link.Target)] }
		links := slices.Clone(slices.DeleteFunc(wikilink.Parse([]byte(prose.Normalise(string(data)))), elsewhere))
		lock.Lock()
		defer lock.Unlock()
		linkers = append(linkers, linker{source: name, target: name, was: links, now: links})
	})
	slices.SortFunc(linkers, func(a, b linker) int { return cmp.Compare(a.source, b.source) })
	return linkers, err
}

func (v *vault) isWhereItWas(name string) bool { return v.before[name].Kind == v.after[name].Kind }

// withdrawn lists the links whose address the note no longer has.
func (l linker) withdrawn() []wikilink.Link {
	kept := addresses(l.now)
	return slices.DeleteFunc(slices.Clone(l.was), func(link wikilink.Link) bool { return kept[addressOf(link)] })
}

// removedLinks lists those of the withdrawn links that resolved.
func (l linker) removedLinks(before *resolver) []oldLink {
	var removed []oldLink
	for _, link := range l.withdrawn() {
		if file, resolved := before.follow(l.source, link); resolved {
			removed = append(removed, oldLink{Link: link, holder: l.source, file: file})
		}
	}
	return removed
}

func addresses(links []wikilink.Link) map[address]bool {
	set := map[address]bool{}
	for _, link := range links {
		set[addressOf(link)] = true
	}
	return set
}
