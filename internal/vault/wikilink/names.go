package wikilink

import (
	"bytes"
	"path"
	"strings"
)

// Name gives what a file's path has in common with the target of every link to it.
func Name(pathOrTarget string) string {
	return strings.TrimSuffix(fold(path.Base(pathOrTarget)), ".md")
}

// MayLinkTo reports whether a note may link to a file with one of those names. It is far quicker than [Parse],
// and errs only towards yes.
func MayLinkTo(source []byte, names map[string]bool) bool {
	for {
		bracket := bytes.IndexAny(source, "[]")
		if bracket < 0 || bracket == len(source)-1 {
			return false
		}
		if target, found := targetAt(source[bracket:]); found && names[Name(target)] {
			return true
		}
		source = source[bracket+1:]
	}
}

// longestDestination keeps a line of countless brackets from being read again for each.
const longestDestination = 1024

// targetAt reads the target that follows "[[", "](" or the "]:" of a definition.
func targetAt(source []byte) (target string, found bool) {
	opening := string(source[:2])
	if opening != "[[" && opening != "](" && opening != "]:" {
		return "", false
	}
	source = source[:min(len(source), longestDestination)]
	if opening == "[[" {
		inside, _, _ := bytes.Cut(source, []byte("]]"))
		link, found := wikilinkAt(string(inside) + "]]")
		return link.Target, found
	}
	destination, _, _ := cutDestination(string(bytes.TrimLeft(source[2:], " \t\r\n")))
	link, found := linkTo(destination)
	return link.Target, found
}
