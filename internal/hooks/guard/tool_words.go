package guard

import (
	"regexp"
	"slices"
	"strings"
)

// This file knows the words from which MCP servers make the names of their tools and arguments.

// An action is what a tool does with the file that it names.
type action int

const (
	unknownAction action = iota
	listing
	reading
	searching
	overwriting
	appending
	prepending
	editing
	removing
	moving
	copying
)

var verbs = map[action][]string{
	listing:   {"list", "ls", "tree", "stat", "exists", "glob", "mkdir"},
	reading:   {"read", "get", "view", "show", "open", "fetch", "cat", "load", "preview", "fragments", "head", "tail"},
	searching: {"search", "find", "grep", "query"},
	overwriting: {
		"write", "create", "put", "save", "overwrite", "rewrite", "upsert", "new", "store", "truncate", "clear", "empty",
	},
	appending:  {"append", "add"},
	prepending: {"prepend"},
	editing: {
		"edit", "patch", "update", "modify", "replace", "set", "insert", "toggle", "change", "apply", "merge", "restore",
		"revert", "complete", "format",
	},
	removing: {"delete", "remove", "rm", "trash", "unlink", "erase", "destroy", "purge"},
	moving:   {"move", "rename", "mv", "archive"},
	copying:  {"copy", "duplicate", "cp"},
}

var (
	// partNouns make delete_section an edit, where delete_note is a removal.
	partNouns = []string{
		"tag", "frontmatter", "property", "properties", "metadata", "field", "key", "line", "section", "heading", "block",
		"task", "link", "alias", "aliases",
	}
	folderNouns = []string{"folder", "directory", "dir", "dirpath"}
	shellNouns  = []string{"shell", "bash", "terminal", "command", "process"}

	// The rest are the last words of arguments' names.
	actionNouns = []string{"action", "operation", "op", "mode", "command", "method"}
	pathNouns   = []string{"path", "file", "filename", "filepath"}
	// nameNouns may name a note, but also an event, an issue or anything else.
	nameNouns = []string{
		"identifier", "permalink", "note", "uri", "url", "target", "source", "src", "from", "title", "name", "id", "slug",
		"document", "doc", "page",
	}
	// textNouns hold what is written or looked for, and so name no file, whatever they say.
	textNouns = []string{
		"content", "text", "body", "markdown", "value", "string", "str", "query", "pattern", "search", "find", "replace",
		"replacement", "frontmatter", "properties", "metadata", "tag", "heading", "section", "key", "description",
		"prompt", "message", "summary", "comment", "reason",
	}

	// These are the first words of arguments' names.
	destinationWords = []string{"new", "destination", "dest", "dst", "to", "target", "output"}
	// settingWords say where the tool works, or repeat another argument.
	settingWords = []string{"vault", "project", "root", "base", "workspace", "confirm"}
	// linkNouns make a search one that answers with the names of notes, and none of their text.
	linkNouns = []string{"link", "backlink", "orphan", "orphaned", "unresolved"}
	// exclusionWords say where a search is not to look.
	exclusionWords = []string{"exclude", "excluded", "ignore", "skip"}

	// noteTool matches the names of tools for which a bare title is that of a note.
	noteTool = regexp.MustCompile(`(?i)note|vault|obsidian|basic.?memory`)
	// fileSearchTool matches the names of other tools whose searches are of the vault, and not of the web or of mail.
	fileSearchTool = regexp.MustCompile(`(?i)__fs__|filesystem|grep|markdown|qmd|omnisearch|smart.?connections`)
	// otherAppTool matches the names of tools that look like those two, and keep their notes or code elsewhere.
	otherAppTool = regexp.MustCompile(`(?i)apple.?notes|evernote|onenote|notion|zotero|joplin|github|gitlab`)

	nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
)

// words is a name such as obsidian_delete_file or newPath, taken apart and in lower case.
type words []string

func wordsOf(name string) words {
	found := nameWord.FindAllString(name, -1)
	for i, word := range found {
		found[i] = strings.ToLower(word)
	}
	return found
}

// isAmong takes a plural for its singular.
func isAmong(word string, nouns []string) bool {
	return slices.Contains(nouns, word) || slices.Contains(nouns, strings.TrimSuffix(word, "s"))
}

func (w words) has(nouns ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return isAmong(word, nouns) })
}

func (w words) startsWith(nouns ...string) bool { return len(w) > 0 && isAmong(w[0], nouns) }
func (w words) endsWith(nouns ...string) bool   { return len(w) > 0 && isAmong(w[len(w)-1], nouns) }

// action goes by the first verb, so that get_recent_changes only reads. The exception is search_replace.
func (w words) action() action {
	for _, word := range w {
		for meaning, spellings := range verbs {
			if !slices.Contains(spellings, word) {
				continue
			}
			if meaning == searching && w.has("replace") {
				return editing
			}
			return meaning
		}
	}
	return unknownAction
}
