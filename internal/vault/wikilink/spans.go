package wikilink

import (
	"cmp"
	"path"
	"strings"
)

// Span is a link at an offset in a text.
type Span struct {
	Link
	Start int
}

// End is the offset of what follows the link.
func (s Span) End() int { return s.Start + len(s.Text) }

// Spans finds the wikilinks and inline Markdown links in a piece of text. Unlike [Parse], it knows no code or comments.
func Spans(text string) []Span {
	var spans []Span
	open := -1
	for at := 0; at < len(text); at++ {
		switch {
		case text[at] == '[':
			open = at
			if link, found := wikilinkAt(text[at:]); found {
				spans = append(spans, Span{Link: link, Start: at})
				at += len(link.Text) - 1
				open = -1
			}
		case text[at] == ']' && open >= 0:
			rest := text[at+1 : min(len(text), at+longestDestination)]
			destination, length, isLink := inlineDestination(rest)
			if link, inVault := linkTo(destination); isLink && inVault {
				at += length
				link.Text = text[open : at+1]
				spans = append(spans, Span{Link: link, Start: open})
			}
			open = -1
		}
	}
	return spans
}

// Label gives the words that a link was given to show in place of its target, if any.
func (l Link) Label() string {
	text := strings.TrimPrefix(l.Text, "!")
	if strings.HasPrefix(text, "[[") {
		_, label, _ := strings.Cut(strings.TrimSuffix(text, "]]"), "|")
		return label
	}
	label, _, _ := strings.Cut(strings.TrimPrefix(text, "["), "]")
	return label
}

// Shown gives the words that a reader sees.
func (l Link) Shown() string {
	return cmp.Or(l.Label(), strings.TrimSuffix(path.Base(l.Target), ".md")+" "+l.Heading)
}
