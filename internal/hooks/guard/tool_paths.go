package guard

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/note"
)

// This file works out which of a tool's arguments name files, and where those files are.

// subjects gives the names of the files that a request is about, and its other arguments that may name one.
func (g *guard) subjects(r request, does action) (names []string, others []argument) {
	var paths, titles, folders []argument
	aimsAtPart := r.targetType().has(partNouns...)
	for _, a := range r.arguments {
		switch {
		case a.words.endsWith(textNouns...), a.words.startsWith(settingWords...), a.name == "target" && aimsAtPart:
		case (does == moving || does == copying) && isDestination(r, a):
		case does == searching && a.words.startsWith(exclusionWords...): // The server may not honour it.
		case a.words.startsWith("template"):
			others = append(others, a)
		case a.words.has(folderNouns...):
			folders = append(folders, a)
		case a.words.endsWith(pathNouns...) || a.name == "filename":
			paths = append(paths, a)
		case a.words.endsWith(nameNouns...) && g.mayNameNote(a, does):
			titles = append(titles, a)
		default:
			others = append(others, a)
		}
	}
	names, folder := textsOf(paths), textsOf(folders)
	slices.SortStableFunc(titles, func(a, b argument) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	if len(names) == 0 && len(titles) > 0 {
		names, titles = titles[0].texts(), titles[1:]
	}
	others = append(others, titles...)
	switch {
	case isAboutToday(r, names):
		return ifKnown(g.vault.DailyNote()), others
	case len(names) == 0 && g.isAboutActiveNote(r):
		return ifKnown(g.vault.ActiveNote()), others
	case len(names) == 0 && !does.writesText():
		return folder, others
	case len(folder) > 0:
		for i, name := range names {
			if !filepath.IsAbs(name) && !strings.HasPrefix(name, path.Clean(folder[0])+"/") {
				names[i] = path.Join(folder[0], name)
			}
		}
	}
	return names, others
}

func ifKnown(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}

func (g *guard) isAboutActiveNote(r request) bool {
	return noteTool.MatchString(g.call.Tool) && slices.Concat(r.tool, r.targetType()).has("active", "current")
}

// rankOf picks among a note's identifier, its title and so on. A note that is being written may cite its source.
func rankOf(a argument) int {
	if a.words.endsWith("source", "url", "uri", "from") {
		return len(nameNouns)
	}
	return slices.IndexFunc(nameNouns, func(noun string) bool { return a.words.endsWith(noun) })
}

func (g *guard) mayNameNote(a argument, does action) bool {
	texts := a.texts()
	isFileTool := wordsOf(g.call.Tool).has("file", "filesystem") && (does == moving || does == copying)
	looksLikeFile := func(text string) bool { return note.IsNote(text) || strings.HasPrefix(text, "file://") }
	return len(texts) > 0 && (noteTool.MatchString(g.call.Tool) || isFileTool || slices.ContainsFunc(texts, looksLikeFile))
}

func isAboutToday(r request, names []string) bool {
	if r.targetType().has("periodic") {
		return slices.Equal(names, []string{"daily"})
	}
	period, _ := r.text("period")
	_, hasDate := r.find("date")
	return len(names) == 0 && !hasDate && r.tool.has("note") && (r.tool.has("daily") || period == "daily")
}

// isDestination takes "target" for the file to move if another argument says where to.
func isDestination(r request, a argument) bool {
	if a.words.startsWith("target") {
		_, hasOther := r.find("destination", "destinationpath", "dest", "to", "newpath", "newname")
		return !hasOther && !a.words.endsWith("type")
	}
	return a.words.startsWith(destinationWords...)
}

func textsOf(arguments []argument) (texts []string) {
	for _, a := range arguments {
		texts = append(texts, a.texts()...)
	}
	return texts
}

// locate gives the file that a tool means by a path, a title or an address, with or without its ending.
// With byName, a note of that name may be in any folder.
func (g *guard) locate(name string, byName bool) string {
	name = g.plainName(name)
	// Most servers start at the vault's root, wherever the agent is.
	asGiven, asNote := g.vault.Resolve(name, "."), g.vault.NewNote(name)
	for _, file := range []string{asNote, asGiven, g.vault.Resolve(name, g.dir)} {
		if g.exists(file) {
			return file
		}
	}
	if !byName || filepath.IsAbs(name) || note.IsNote(name) && strings.Contains(name, "/") {
		return asNote
	}
	// A permalink has hyphens for the spaces in a name.
	return cmp.Or(g.vault.FindNote(name), g.vault.FindNote(strings.ReplaceAll(name, "-", " ")), asNote)
}

// plainName takes off what makes a path an address, and the slash with which some servers start at the vault's root.
func (g *guard) plainName(name string) string {
	name = toolPath(name)
	address, err := url.Parse(name)
	switch {
	case err != nil:
	case address.Scheme == "file":
		return address.Path
	case address.Scheme == "obsidian":
		name = cmp.Or(address.Query().Get("file"), address.Query().Get("path"), address.Path)
	}
	name = strings.TrimPrefix(name, "memory://")
	if rest, isRooted := strings.CutPrefix(name, "/"); isRooted {
		first, _, _ := strings.Cut(rest, "/")
		if _, err := os.Lstat("/" + first); err != nil || rest == "" {
			return cmp.Or(rest, ".")
		}
	}
	return name
}
