package shell

import (
	"path"
	"strings"
)

// mention records the words that name, or may name, something in the vault.
func (f frame) mention(words ...string) {
	for _, word := range words {
		for _, choice := range f.choicesFor(word) {
			p, n := f.locateWord(choice, followLink)
			if n != nil && f.holds(p) {
				f.emit(Mention, p, "", n)
			}
		}
	}
}

// mentionIn looks for paths in code. A lone word names a folder only if it is quoted, or it could be a variable.
func (f frame) mentionIn(code string) {
	const (
		quotes      = "'\"`\n"
		punctuation = " \t\r()[]{}<>|&;,="
	)
	mentioned := map[string]bool{f.root: true}
	try := func(word string, quoted bool) {
		if beforeStar, _, isGlob := strings.Cut(word, "*"); isGlob {
			word, _ = path.Split(beforeStar)
		}
		p, n := f.locate(absolute(word, f.dir), followLink)
		if n == nil || !f.holds(p) || mentioned[p] {
			return
		}
		if quoted || n.isFile() || strings.Contains(word, "/") {
			mentioned[p] = true
			f.emit(Mention, p, "", n)
		}
	}
	tried := map[string]bool{}
	for _, piece := range splitAt(code, quotes) {
		try(piece, true)
		for _, word := range splitAt(piece, punctuation) {
			if !tried[word] {
				tried[word] = true
				try(strings.TrimRight(word, `\`), false)
			}
		}
	}
}
