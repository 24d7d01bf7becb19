package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// This file follows Obsidian's command line, as in `obsidian append file=Log content=x`.

var (
	obsidianPrograms = []string{"obsidian", "obsidian-cli", "obsidian.com"}

	// obsidianReaders print some of the text of the file that they name.
	obsidianReaders = []string{
		"read", "daily:read", "diff", "history:read", "sync:read", "outline", "links", "aliases", "tags", "properties",
		"property:read", "base:query", "base:views", "publish:add", "print",
	}
	// obsidianListers give names and counts, or change only what is on the screen.
	obsidianListers = []string{
		"", "help", "version", "vault", "vaults", "file", "files", "folder", "folders", "open", "recents", "tabs",
		"tab:open", "backlinks", "unresolved", "orphans", "deadends", "tag", "bases", "bookmark", "bookmarks", "commands",
		"hotkey", "hotkeys", "history", "history:list", "history:open", "sync:history", "sync:status", "sync:deleted",
		"plugins", "plugins:enabled", "plugin", "random", "search:open", "templates", "themes", "snippets", "workspace",
		"workspaces", "wordcount", "-h", "list", "print-default", "publish:status", "publish:list", "publish:site", "theme",
	}
	obsidianFlags = []string{
		"overwrite", "open", "newtab", "silent", "inline", "permanent", "total", "counts", "verbose", "active", "daily",
		"done", "todo", "toggle", "case", "resolve", "changed", "words", "characters", "copy",
	}

	obsidianEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t")
)

// An obsidianCall is a command, with its key=value parameters and its flags.
type obsidianCall struct {
	command    string
	parameters map[string]string
	flags      map[string]bool
	// otherWords are neither. A model may take the first of them for the file's name.
	otherWords []string
	// root is the located folder of the vault that it works in.
	root string
}

func isObsidian(program string) bool {
	return slices.Contains(obsidianPrograms, strings.ToLower(path.Base(program)))
}

func parseObsidianCall(args []string) obsidianCall {
	c := obsidianCall{parameters: map[string]string{}, flags: map[string]bool{}}
	namesVault := false
	for _, arg := range args {
		key, value, hasValue := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		switch {
		case namesVault:
			c.parameters["vault"] = arg
			namesVault = false
		case arg == "--vault" || arg == "-v": // as obsidian-cli has it
			namesVault = true
		case hasValue && slices.Contains(obsidianFlags, key):
			c.flags[key] = value != "false"
		case hasValue:
			c.parameters[key] = value
		case c.command == "":
			c.command = key
		case slices.Contains(obsidianFlags, key):
			c.flags[key] = true
		default:
			c.otherWords = append(c.otherWords, arg)
		}
	}
	return c
}

// content is the text that a call puts in.
func (c obsidianCall) content() string { return obsidianEscapes.Replace(c.parameters["content"]) }

func (c obsidianCall) onlyLooks() bool {
	others := []string{"daily:path", "search", "search:context", "random:read", "tasks", "template:read"}
	return slices.Contains(slices.Concat(obsidianListers, obsidianReaders, others), c.command)
}

func (f frame) obsidian(run *command, args []string) {
	c := parseObsidianCall(args)
	var isSure bool
	c.root, isSure = f.obsidianVault(c.parameters["vault"])
	f.sure = f.sure && isSure && f.succeeded() // The app may not be there at all.
	if c.command == "daily:path" && f.isLive {
		f.print(f.relative(f.dailyNote(c.root)) + "\n")
		return
	}
	f.printUnknown()
	switch {
	case slices.Contains(obsidianListers, c.command):
	case slices.Contains(obsidianReaders, c.command):
		f.read(f.obsidianTarget(c))
	case c.command == "search": // It gives only names, so it tells something only of a folder that it is aimed at.
		f.measures = true
		f.mention(c.inVault(c.parameters["path"]))
	case c.command == "search:context" || c.command == "random:read" || c.command == "tasks":
		f.obsidianSearch(c)
	case c.command == "template:read":
		f.read(f.findNote(c.root, c.parameters["name"]))
	case c.command == "task" && c.newStatus(" ") == "":
		f.read(f.obsidianTarget(c))
	case c.command == "create":
		run.opaque = !f.obsidianCreate(c)
	case c.command == "eval":
		run.opaque = true
		f.mentionIn(c.parameters["code"])
	default:
		run.opaque = !f.obsidianChange(c)
	}
}

// inVault gives the absolute path of a name that starts at the vault's root, or nothing for no name.
func (c obsidianCall) inVault(name string) string {
	if name == "" || glob.Under(name, c.root) {
		return name
	}
	return c.root + "/" + name
}

// obsidianTarget gives the path of the file that a call works on, or nothing if that is not known.
func (f frame) obsidianTarget(c obsidianCall) string {
	referred, _ := c.taskReference()
	switch {
	case strings.HasPrefix(c.command, "daily") || c.flags["daily"]:
		return f.dailyNote(c.root)
	case c.parameters["path"] != "":
		named := c.inVault(c.parameters["path"])
		if _, n := f.locateWord(named, followLink); n == nil {
			return withNoteEnding(named)
		}
		return named
	case c.parameters["file"] != "" || referred != "":
		return f.findNote(c.root, cmp.Or(c.parameters["file"], referred))
	case len(c.otherWords) > 0:
		return f.findNote(c.root, c.otherWords[0])
	case slices.Contains([]string{"aliases", "tags", "properties", "tasks"}, c.command) && !c.flags["active"]:
		return "" // These are of the whole vault.
	}
	return f.activeFile(c.root)
}

// taskReference gives the two sides of ref=FILE:LINE.
func (c obsidianCall) taskReference() (file, line string) {
	ref := c.parameters["ref"]
	colon := strings.LastIndexByte(ref, ':')
	if colon < 0 {
		return ref, c.parameters["line"]
	}
	return ref[:colon], ref[colon+1:]
}

func (f frame) obsidianSearch(c obsidianCall) {
	scope := c.inVault(cmp.Or(c.parameters["path"], c.parameters["folder"], "."))
	namesFile := c.parameters["file"] != "" || c.flags["daily"] || c.flags["active"]
	if _, n := f.locateWord(scope, followLink); !n.isFolder() || namesFile {
		f.read(f.obsidianTarget(c))
	} else if !c.flags["total"] {
		folder, _ := f.locateWord(scope, followLink)
		f.emitSearch(folder)
	}
}
