package prose

import (
	"path"
	"regexp"
	"strings"
)

var (
	wikilink     = regexp.MustCompile(`!?\[\[([^\[\]]+)\]\]`)
	markdownLink = regexp.MustCompile(`!?\[([^\[\]]*)\]\((?:[^()\n]|\([^()\n]*\))*\)`)
	// otherLink is an address, a footnote's mark, or the definition of a reference link.
	otherLink = regexp.MustCompile(`(?m)\b[a-z]+://[^\s<>|]+|\[\^[^\[\]\s]+\]|^ {0,3}\[[^\[\]^\n]+\]: *\S+$`)
	codeSpan  = regexp.MustCompile("``[^\n]+?``|`[^`\n]+`")
	comment   = regexp.MustCompile(`(?s)<!--.*?-->|%%.*?%%`)
)

// Blank puts spaces in place of each match, so that all else keeps its offset and its line.
func Blank(text string, pattern *regexp.Regexp) string {
	return pattern.ReplaceAllStringFunc(text, spacesFor)
}

func spacesFor(text string) string {
	spaces := []byte(text)
	for i, b := range spaces {
		if b != '\n' {
			spaces[i] = ' '
		}
	}
	return string(spaces)
}

// BlankLinks is [Blank] for links of every kind, with their labels.
func BlankLinks(text string) string {
	return Blank(Blank(Blank(text, wikilink), markdownLink), otherLink)
}

// BlankComments is [Blank] for the comments of HTML and of Obsidian.
func BlankComments(text string) string { return Blank(text, comment) }

// BlankCode is [Blank] for fenced blocks and for code within a line.
func BlankCode(text string) string {
	var blanked strings.Builder
	openFence := ""
	for line := range strings.Lines(text) {
		fence := fenceOf(line)
		inBlock := openFence != "" || fence != ""
		if openFence == "" {
			openFence = fence
		} else if strings.HasPrefix(fence, openFence) {
			openFence = ""
		}
		if inBlock {
			line = spacesFor(line)
		}
		blanked.WriteString(line)
	}
	return Blank(blanked.String(), codeSpan)
}

// fenceOf gives the backticks or tildes with which a line opens or closes a block of code, if it does.
func fenceOf(line string) string {
	line = WithoutMarks(line)
	info := strings.TrimLeft(line, "`~")
	fence := line[:len(line)-len(info)]
	if len(fence) < 3 || strings.Contains(info, "`") {
		return ""
	}
	return fence
}

// AsShown puts in place of each link the words that a reader sees: its label, or else its note's name.
func AsShown(text string) string {
	text = wikilink.ReplaceAllStringFunc(text, func(link string) string {
		target, label, hasLabel := strings.Cut(strings.Trim(link, "![]"), "|")
		if hasLabel {
			return label
		}
		return path.Base(target)
	})
	return markdownLink.ReplaceAllString(text, "$1")
}
