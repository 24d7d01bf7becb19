package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// This file tells a pattern that is about something in the vault from one that a model made up.
// The vault's notes are not known here, so a file counts if the context names it.

// applications keep these folders in any vault, and fill them with names that no contract need give.
var applications = glob.New(tree.ObsidianFolder, tree.TrashFolder, tree.GitFolder)

func (c *Contract) checkPattern(pattern string) error {
	typed := strings.TrimPrefix(pattern, "!")
	if before, after, hasBraces := strings.Cut(typed, "{"); hasBraces {
		group, rest, _ := strings.Cut(after, "}")
		for alternative := range strings.SplitSeq(group, ",") {
			if err := c.checkPattern(before + alternative + rest); err != nil {
				return err
			}
		}
		return nil
	}
	name := parseStem(typed)
	if name.path == "" || applications.Match(name.path) || c.holds(name) || c.matchesFolder(typed) {
		return nil
	}
	if folder, found := c.folderMeant(name); found {
		return fmt.Errorf("the pattern %q starts at the vault's root, and the folder is %s/", pattern, folder)
	}
	if c.names(name) {
		return nil
	}
	return fmt.Errorf("the pattern %q would guard nothing: it is no folder of the vault, and the context does not name it",
		pattern)
}

// stem is the plain start of a pattern, folded.
type stem struct {
	path string
	// isFolder means that the pattern goes on below it.
	isFolder bool
	anyDepth bool
}

func parseStem(pattern string) stem {
	folded, anyDepth := strings.CutPrefix(glob.Fold(pattern), "**/")
	parts := strings.Split(folded, "/")
	plain := slices.IndexFunc(parts, isOpen)
	if plain < 0 {
		plain = len(parts)
	}
	return stem{
		path:     path.Join(parts[:plain]...),
		isFolder: plain < len(parts) || strings.HasSuffix(pattern, "/"),
		anyDepth: anyDepth || !strings.Contains(pattern, "/"),
	}
}

// holds reports whether the stem is a folder of the vault, or a file of the context.
func (c *Contract) holds(name stem) bool {
	isIt := func(known string) bool {
		known = glob.Fold(known)
		return known == name.path || name.anyDepth && strings.HasSuffix(known, "/"+name.path)
	}
	return slices.ContainsFunc(slices.Concat(c.folders, c.context.Paths()), isIt)
}

// matchesFolder finds a folder whose own name has a bracket, and so has no plain stem.
func (c *Contract) matchesFolder(pattern string) bool {
	return slices.ContainsFunc(c.folders, glob.New(pattern).Covers)
}

// folderMeant finds the stem one level down, since a contract often gives a folder without the one above it.
// One that lies deeper is more often part of an example, or of a template for a vault.
func (c *Contract) folderMeant(name stem) (folder string, found bool) {
	if !name.isFolder || name.anyDepth {
		return "", false
	}
	for _, top := range c.folders {
		folder = glob.Fold(top) + "/" + name.path
		if !strings.Contains(top, "/") && (c.holds(stem{path: folder}) || c.says(folder+"/")) {
			return folder, true
		}
	}
	return "", false
}

// names reports whether the context gives the path whole, or else its last name where the folder above is real.
func (c *Contract) names(name stem) bool {
	// The slash tells a folder from a word such as "notes".
	ending := ""
	if name.isFolder || path.Ext(name.path) == "" && !strings.HasPrefix(path.Base(name.path), ".") {
		ending = "/"
	}
	if c.mentions(name.path+ending, name.anyDepth) || c.mentions("`"+name.path+"`", true) {
		return true
	}
	above, last := path.Split(name.path)
	if above != "" && !c.holds(stem{path: path.Clean(above)}) && !c.mentions(above, false) {
		return false
	}
	// Obsidian's users call a note by its name, without the extension.
	title := strings.TrimSuffix(last, ".md")
	isLinked := c.mentions("[["+title+"]]", true) || c.mentions("[["+above+title+"]]", true)
	isNamed := above != "" && (c.mentions(last+ending, false) || title != last && c.says(title))
	return isLinked || isNamed
}

// mentions looks for a path that is not the end of a longer name, nor of a longer path unless any depth will do.
func (c *Contract) mentions(name string, anyDepth bool) bool {
	for rest := c.foldedText; ; {
		before, after, found := strings.Cut(rest, name)
		if !found {
			return false
		}
		if !endsInName(before) && (anyDepth || !endsInFolder(before)) {
			return true
		}
		rest = after
	}
}

// endsInName goes by scripts with letter case, since in the others no space need come before a path.
func endsInName(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLower(last) || unicode.IsDigit(last) || last == '-'
}

func endsInFolder(text string) bool {
	folder, hasSlash := strings.CutSuffix(text, "/")
	return hasSlash && endsInName(folder)
}

func foldText(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFC.String(text)), `\`, "/")
}

// sample makes up a path that a pattern with plain stars would match.
func sample(pattern string) string {
	name := glob.Clean(pattern)
	if strings.HasSuffix(pattern, "/") {
		name += "/**"
	}
	if strings.HasSuffix(name, "*") {
		name += ".md"
	}
	return strings.NewReplacer("**/", "", "**", "x", "*", "x", "?", "x").Replace(name)
}
