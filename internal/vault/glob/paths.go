package glob

import (
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Fold gives the form in which two spellings of one path are equal.
func Fold(name string) string { return Clean(strings.ToLower(name)) }

// Clean gives a path forward slashes and composed accents, and drops dot segments.
func Clean(name string) string { return path.Clean(slashed(name)) }

func slashed(name string) string { return norm.NFC.String(strings.ReplaceAll(name, `\`, "/")) }

// Within reports whether a path is that folder or lies below it.
func Within(name, folder string) bool {
	return folder == "." || strings.HasPrefix(Fold(name)+"/", Fold(folder)+"/")
}

// Contained reports whether a path is relative and stays inside the vault.
func Contained(name string) bool {
	name = Clean(name)
	hasDrive := len(name) > 2 && name[1:3] == ":/"
	absolute := hasDrive || path.IsAbs(name) || strings.HasPrefix(name, "~/")
	climbsOut := name == ".." || strings.HasPrefix(name, "../")
	return !absolute && !climbsOut
}

// Stem is the path before a pattern's first star.
func Stem(pattern string) string {
	pattern = Clean(pattern)
	star := strings.IndexByte(pattern, '*')
	if star < 0 {
		return pattern
	}
	return path.Dir(pattern[:star+1])
}

// HasLostBackslash reports whether a path holds a character that JSON makes of a backslash and a letter.
// The Windows path raw\notes, for one, gets a line break.
func HasLostBackslash(name string) bool { return strings.ContainsAny(name, "\b\f\n\r\t") }

// IsPattern reports whether text has wildcards.
func IsPattern(text string) bool { return strings.ContainsAny(text, "*?[{") }

// Under is [Within] for clean paths that are spelt exactly, such as those of this machine's disk.
func Under(name, folder string) bool {
	rest, found := strings.CutPrefix(name, folder)
	return found && (rest == "" || rest[0] == '/' || strings.HasSuffix(folder, "/"))
}

// Above lists the folders that hold a path, nearest first, without the root.
func Above(name string) []string {
	var folders []string
	for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		folders = append(folders, folder)
	}
	return folders
}
