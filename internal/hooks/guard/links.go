package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// This file judges the links that Obsidian rewrites in other notes when it moves a file.

// A relinking is the moves of one call, with the vault's links as they lead before and after.
type relinking struct {
	movedTo       map[string]string
	before, after *wikilink.Index
}

// judgeLinks opens only the notes that some rule guards.
func (g *guard) judgeLinks(effects []shell.Effect) (reason string) {
	moves := relinking{movedTo: map[string]string{}}
	names := map[string]bool{}
	for _, effect := range effects {
		if effect.Relinks {
			moves.movedTo[effect.Path] = effect.To
			names[wikilink.Name(effect.Path)] = true
		}
	}
	if len(names) == 0 {
		return ""
	}
	files := shell.OpenVault(g.root, nil).Files() // The guard's own vault has already followed the call.
	filesAfter := slices.Clone(files)
	for i, name := range files {
		if to, isMoved := moves.movedTo[name]; isMoved {
			filesAfter[i] = to
		}
	}
	moves.before, moves.after = wikilink.NewIndex(files), wikilink.NewIndex(filesAfter)
	for _, name := range files {
		_, isMoved := moves.movedTo[name]
		if isMoved || !note.IsNote(name) || !g.limitsEditsOf(name) {
			continue
		}
		text, isKnown := g.presentText(name)
		if !isKnown || !wikilink.MayLinkTo([]byte(text), names) || moves.rewrite(name, text) == text {
			continue
		}
		write := shell.Rewriting(name, func(before string) (string, bool) { return moves.rewrite(name, before), true })
		if reason := g.judgeWrite(g.follow(write, name)); reason != "" {
			return fmt.Sprintf("Obsidian would rewrite a link to the moved file in %s, and %s", name, reason)
		}
	}
	return ""
}

// rewrite changes the links that would no longer lead to their file. How Obsidian spells the new ones does not matter.
func (r relinking) rewrite(name, text string) string {
	var replacements []string
	for _, link := range wikilink.Parse([]byte(text)) {
		was, _ := r.before.Resolve(name, link)
		now, _ := r.after.Resolve(name, link)
		if to, isMoved := r.movedTo[was]; isMoved && now != to {
			replacements = append(replacements, link.Text, "[["+strings.TrimSuffix(to, path.Ext(to))+"]]")
		}
	}
	return strings.NewReplacer(replacements...).Replace(text)
}

func (b boundaries) limitsEditsOf(name string) bool {
	hasName := func(set pathSet) bool { return set.has(name) }
	hasPart := func(rule partRule) bool { return len(placesIn(name, rule.parts)) > 0 }
	whole := []pathSet{b.forbiddenWrites, b.immutable, b.writeOnce, b.appendOnly, b.insertOnly}
	return slices.ContainsFunc(whole, hasName) || slices.ContainsFunc(b.partRules, hasPart) ||
		b.limitsWrites && !b.allowedWrites.has(name)
}
