package shell

import (
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A vault whose own path is not known is placed under folders with a name that no real one has,
// deep enough for a path to climb out with "..".
const (
	unnamedFolder = "/\uFFFE"
	unnamedDepth  = 8
)

// absolute joins without cleaning, since ".." after a link is not a matter of text. C:\x becomes /C:/x.
func absolute(name, dir string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	switch {
	case hasDrive(name):
		return "/" + name
	case path.IsAbs(name):
		return name
	}
	return dir + "/" + name
}

func hasDrive(p string) bool { return len(p) > 2 && p[1:3] == ":/" && isWordByte(p[0]) }

// fold ignores letter case and Unicode form. Unlike glob.Fold it leaves slashes and dots alone, as wildcards need.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }
