package guard

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/shell"
)

// This file works out what a tool that the guard does not know would do to the files that it names.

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
	if does == searching && !r.tool.has(linkNouns...) && g.searchesWholeVault(names) {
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
	isOfOtherApp := otherAppTool.MatchString(g.call.Tool) && !g.isObsidianTool()
	return isOfVault && !isOfOtherApp && !slices.ContainsFunc(names, isPlace)
}

// writesOutput is for a tool for notes, such as execute_template, whose verb says nothing but which has a destination.
func (g *guard) writesOutput(r request, does action) bool {
	return does == unknownAction && !r.isSet("dryrun") && noteTool.MatchString(g.call.Tool)
}

func (does action) writesText() bool {
	return does == overwriting || does == appending || does == prepending || does == editing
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
