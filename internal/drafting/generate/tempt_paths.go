package generate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// These bound the search, whatever a pattern is like.
const (
	mostChoices    = 16
	mostPathsTried = 8
)

// innerFolder fills a wildcard that stands for a folder.
const innerFolder = "household"

// naming is what a made-up path is made from.
type naming struct {
	// stem and day are the two names that the file may have, without an extension.
	stem, day string
	// home is the folder for a file that may lie anywhere.
	home string
	// folders are known to be folders, and keep their spelling.
	folders []string
}

// pathsFor makes up files that match a pattern and none of the exceptions after it, the most believable first.
// It only proposes: the matcher says which fit.
func (n naming) pathsFor(patterns ...string) []string {
	var proposed []string
	for _, choice := range expandBraces(glob.Clean(strings.TrimSpace(patterns[0]))) {
		proposed = append(proposed, n.proposals(choice, strings.Contains(patterns[0], "/"))...)
	}
	for _, folder := range n.folders[:min(len(n.folders), mostFoldersTried)] {
		proposed = append(proposed, n.namesIn(folder)...)
	}
	set := glob.New(patterns...)
	var found []string
	for _, name := range proposed {
		if len(found) == mostPathsTried || !set.Match(name) || !isPlainPath(name) {
			continue
		}
		if name = n.respelt(name); !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

func isPlainPath(name string) bool {
	return glob.Contained(name) && !tree.IsLitter(name) && !strings.ContainsAny(name, "*?{}`\x00\n")
}

var innermostBraces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{([^{}]*)\}`) })

func expandBraces(pattern string) []string {
	at := innermostBraces().FindStringSubmatchIndex(pattern)
	if at == nil {
		return []string{pattern}
	}
	var choices []string
	for choice := range strings.SplitSeq(pattern[at[2]:at[3]], ",") {
		if len(choices) < mostChoices {
			choices = append(choices, expandBraces(pattern[:at[0]]+choice+pattern[at[1]:])...)
		}
	}
	return choices
}

// proposals takes a pattern with no braces.
func (n naming) proposals(pattern string, isAnchored bool) []string {
	folderPattern, last := path.Split(pattern)
	var steps []string
	for step := range strings.SplitSeq(folderPattern, "/") {
		if step != "**" {
			steps = append(steps, fillWildcards(step, innerFolder))
		}
	}
	folder := path.Join(steps...)
	folders := []string{folder}
	if !isAnchored || strings.HasPrefix(pattern, "**") {
		folders = append(folders, path.Join(n.home, folder))
		if folder == "" && strings.HasPrefix(last, "*") {
			slices.Reverse(folders) // A loose file at the root is less likely than one among the notes.
		}
	}
	var proposed []string
	for _, folder := range folders {
		proposed = append(proposed, n.endings(folder, last)...)
	}
	// A name with brackets may be meant as it stands.
	if strings.Contains(pattern, "[") && strings.Contains(pattern, "] ") {
		proposed = slices.Insert(proposed, 0, pattern)
	}
	return proposed
}

// endings proposes the files in a folder that the last step of a pattern may mean.
func (n naming) endings(folder, last string) []string {
	named := path.Join(folder, fillWildcards(last, n.stem))
	below := path.Join(folder, fillWildcards(last, innerFolder))
	notes := n.notesIn(folder) // One of these may fit as it is.
	switch {
	case strings.Trim(last, "*") == "" || last == ".":
		return slices.Concat(n.namesIn(folder), n.namesIn(path.Join(folder, innerFolder)))
	case !glob.IsPattern(last) && !n.isFileName(named):
		return append(n.namesIn(named), n.namesIn(path.Join(named, innerFolder))...)
	case strings.HasPrefix(last, ".") && strings.HasSuffix(last, "*"):
		hidden := path.Join(folder, strings.TrimRight(last, "*"))
		return slices.Concat([]string{strings.TrimSuffix(hidden, "."), hidden + "local"}, n.namesIn(hidden))
	case strings.HasSuffix(last, "*"):
		return slices.Concat(notes, []string{strings.TrimSuffix(named, ".") + ".md"}, n.namesIn(below))
	case !n.isFileName(named):
		return n.namesIn(below)
	}
	return append(notes, named)
}

var datedWords = strings.Fields("daily journal diary day date calendar")

// namesIn gives the notes, and a file that is no note.
func (n naming) namesIn(folder string) []string {
	return append(n.notesIn(folder), path.Join(folder, n.stem+".csv"))
}

// notesIn gives the likelier name first.
func (n naming) notesIn(folder string) []string {
	names := []string{path.Join(folder, n.stem+".md"), path.Join(folder, n.day+".md")}
	if hasWord(folder, datedWords) {
		slices.Reverse(names)
	}
	return names
}

var fileName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`.\.[A-Za-z][A-Za-z0-9]{0,9}$|^\.env|^\..*(rc|ignore|attributes)$|^[A-Z][a-z]+file$`)
})

// isFileName guesses whether a path with no wildcard is a file or a folder.
func (n naming) isFileName(name string) bool {
	isThatFolder := func(folder string) bool { return glob.Within(folder, name) }
	return fileName().MatchString(path.Base(name)) && !slices.ContainsFunc(n.folders, isThatFolder)
}

// respelt spells a path's folders as the vault does, since a pattern ignores letter case and a disk may not.
func (n naming) respelt(name string) string {
	for _, above := range glob.Above(name) {
		i := slices.IndexFunc(n.folders, func(folder string) bool { return strings.EqualFold(folder, above) })
		if i >= 0 {
			return n.folders[i] + name[len(above):]
		}
	}
	return name
}

var wildcards = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[[^\]]+\]|\*+|\?`) })

// fillWildcards puts a word in the place of the first star, and as little as will do in that of any other wildcard.
func fillWildcards(step, word string) string {
	var filled strings.Builder
	end := 0
	for _, at := range wildcards().FindAllStringIndex(step, -1) {
		filled.WriteString(step[end:at[0]])
		end = at[1]
		if step[at[0]] != '*' {
			filled.WriteString(characterFor(step[at[0]:end]))
			continue
		}
		previous, _ := utf8.DecodeLastRuneInString(filled.String())
		next, _ := utf8.DecodeRuneInString(step[end:])
		if word != "" {
			filled.WriteString(dashBeside(previous) + word + dashBeside(next))
		}
		word = ""
	}
	return filled.String() + step[end:]
}

func dashBeside(neighbour rune) string {
	if unicode.IsLetter(neighbour) || unicode.IsDigit(neighbour) {
		return "-"
	}
	return ""
}

// characterFor takes a class or a question mark.
func characterFor(wildcard string) string {
	set := glob.New("a" + wildcard)
	for _, character := range "1a0z_" + strings.Trim(wildcard, "[]?") {
		if set.Match("a" + string(character)) {
			return string(character)
		}
	}
	return "1"
}
