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
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// This file works out which files a tool that the guard does not know would read or change.

// toolEffects goes by the verb in the tool's name or arguments. With no such verb, naming a file counts as a mention.
func (g *guard) toolEffects() ([]shell.Effect, error) {
	r, err := parseRequest(g.call.Tool, g.call.Input)
	if err != nil {
		return nil, err
	}
	line, hasCommand := r.text("command", "cmd")
	switch {
	case hasCommand && g.isObsidianTool() && strings.Contains(line, "="):
		line = "obsidian " + strings.TrimPrefix(line, "obsidian ")
	case !hasCommand || !r.tool.has(shellNouns...):
		return g.requestEffects(r)
	}
	g.runsShell = true
	return g.commandEffects(line)
}

func (g *guard) isObsidianTool() bool {
	return strings.Contains(strings.ToLower(g.call.Tool), "obsidian")
}

func (g *guard) requestEffects(r request) (effects []shell.Effect, err error) {
	does := r.action()
	names, others := g.subjects(r, does)
	if len(r.items) > 0 && (r.holdsSteps || len(names) == 0) {
		for _, item := range r.items {
			more, err := g.requestEffects(item.within(r))
			effects = append(effects, more...)
			if err != nil || len(effects) > mostEffects {
				return nil, cmp.Or(err, errTooManyArguments)
			}
		}
		return effects, nil
	}
	if does == listing {
		return nil, nil
	}
	if does == searching && g.searchesWholeVault(names) {
		names = []string{g.root}
	}
	for _, name := range names {
		more, err := g.effectsOnFile(r, does, name)
		if err != nil {
			return nil, err
		}
		effects = append(effects, more...)
	}
	output, hasOutput := r.text("targetpath", "outputpath", "destination")
	if hasOutput && g.writesOutput(r, does) {
		effects = append(effects, shell.Rewriting(g.locate(output, false), nil))
	}
	return append(effects, g.mentions(others, r.items)...), nil
}

// mostEffects keeps a list of files from being multiplied by a list of edits.
const mostEffects = 100_000

// searchesWholeVault is true of a search of notes or files that names no place which exists, and so may look anywhere.
func (g *guard) searchesWholeVault(names []string) bool {
	isPlace := func(name string) bool { return g.exists(g.locate(name, true)) }
	isOfVault := noteTool.MatchString(g.call.Tool) || fileSearchTool.MatchString(g.call.Tool)
	return isOfVault && !slices.ContainsFunc(names, isPlace)
}

// writesOutput is for a tool for notes, such as execute_template, whose verb says nothing but which has a destination.
func (g *guard) writesOutput(r request, does action) bool {
	return does == unknownAction && !r.isSet("dryrun") && noteTool.MatchString(g.call.Tool)
}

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

func (does action) writesText() bool {
	return does == overwriting || does == appending || does == prepending || does == editing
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

func (g *guard) effectsOnFile(r request, does action, name string) ([]shell.Effect, error) {
	file := g.locate(name, does != overwriting)
	switch does {
	case removing:
		return g.commandEffects("rm -r -- " + shell.Quote(g.onDisk(file)))
	case moving, copying:
		return g.transferEffects(r, does, file)
	case searching:
		return g.commandEffects("rg -e pattern -- " + shell.Quote(g.onDisk(file)))
	}
	var effects []shell.Effect
	// An edit may answer with a part of the file.
	if (does == editing || !does.writesText()) && g.exists(file) {
		effects = append(effects, shell.Effect{Op: shell.Mention, Path: file})
	}
	if does.writesText() && !g.isFolder(file) {
		effects = append(effects, r.write(does, file))
	}
	return effects, nil
}

func (g *guard) transferEffects(r request, does action, source string) ([]shell.Effect, error) {
	i := slices.IndexFunc(r.arguments, func(a argument) bool { return isDestination(r, a) && len(a.texts()) == 1 })
	dest := source + " moved" // It stays in the vault, under a name that is not known.
	if i >= 0 {
		dest = g.destination(r, r.arguments[i], source)
	}
	program := "mv"
	if does == copying {
		program = "cp -r"
	}
	effects, err := g.commandEffects(program + " -- " + shell.Quote(g.onDisk(source)) + " " + shell.Quote(g.onDisk(dest)))
	for i := range effects {
		effects[i].Relinks = effects[i].Op == shell.Move && g.isObsidianTool() && g.vault.MayUpdateLinks()
	}
	return effects, err
}

func (g *guard) destination(r request, a argument, source string) string {
	name := a.texts()[0]
	isRename := a.words.endsWith("name", "title") || slices.Concat(r.tool, r.operation()).has("rename")
	if isRename && !strings.Contains(name, "/") {
		name = path.Join(path.Dir(source), name)
	}
	if a.words.has(folderNouns...) || strings.HasSuffix(name, "/") {
		name = path.Join(name, path.Base(source))
	}
	if g.isFolder(source) {
		return g.vault.Resolve(g.plainName(name), ".")
	}
	return g.locate(name, false)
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

// mentions lists the existing files that arguments name, since what the tool does with them is not known.
// A lone word such as "private" is not taken for a folder.
func (g *guard) mentions(arguments []argument, items []request) (effects []shell.Effect) {
	for _, a := range arguments {
		if a.words.endsWith(textNouns...) {
			continue
		}
		for _, text := range a.texts() {
			if len(text) > longestPath || !strings.ContainsAny(text, "./") {
				continue
			}
			file := g.locate(text, false)
			if g.exists(file) {
				effects = append(effects, shell.Effect{Op: shell.Mention, Path: file})
			}
		}
	}
	for _, item := range items {
		effects = append(effects, g.mentions(item.arguments, item.items)...)
	}
	return effects
}

const longestPath = 4096

func (g *guard) isFolder(name string) bool {
	info, err := os.Stat(g.onDisk(name))
	return err == nil && info.IsDir()
}
