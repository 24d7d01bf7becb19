package generate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// Shape is all that is known of a vault. It holds no name or text of a note.
type Shape struct {
	// Folders are the vault's own folders for notes, those for ordinary notes first. A folder's name can be private,
	// so one below the top level is listed only if the context names it. Some that it names may not exist yet.
	Folders []string
	// Inbox is the one of them in which new notes wait to be filed, if there is one.
	Inbox string
	// Git means that the vault is a repository, or that its contract expects one.
	Git bool
	// promised holds those of the folders whose very top is missing, which a contract may have meant in another sense.
	promised map[string]bool
}

// ReadShape looks at the names in a vault, and at the text of its context. It opens no note.
func ReadShape(vault, context tree.Tree) (Shape, error) {
	text, err := readContext(context)
	if err != nil {
		return Shape{}, err
	}
	folders := existingFolders(vault, context, text)
	shape := Shape{
		Folders:  slices.Concat(folders, text.foldersToCome(vault, folders)),
		Git:      vault[tree.GitFolder].Kind != tree.Absent || text.expectsGit(),
		promised: map[string]bool{},
	}
	for _, folder := range shape.Folders[len(folders):] {
		top, _, _ := strings.Cut(folder, "/")
		shape.promised[folder] = !slices.Contains(folders, top)
	}
	shape.Folders = shape.byRank(slices.Sorted(slices.Values(shape.Folders)))
	shape.Inbox = inboxAmong(shape.Folders)
	return shape, nil
}

// holdings counts what lies anywhere below a folder.
type holdings struct{ notes, context, code int }

// isForNotes is true of an empty folder too, since a starter vault has only those.
func (h holdings) isForNotes() bool {
	if h.notes == 0 {
		return h.context == 0 && h.code == 0
	}
	return h.notes >= h.code && 2*h.notes >= h.context
}

func existingFolders(vault, context tree.Tree, text contextText) []string {
	held := countHoldings(vault, context)
	isTaken := map[string]bool{".": true}
	var folders []string
	// A folder sorts before those inside it.
	for _, folder := range slices.Sorted(maps.Keys(held)) {
		parent := path.Dir(folder)
		if !isTaken[parent] || !isUsable(folder) || !held[folder].isForNotes() || rankByName(folder) == notForNotes {
			continue
		}
		if parent == "." || text.names(folder) {
			isTaken[folder] = true
			folders = append(folders, folder)
		}
	}
	return folders
}

func countHoldings(vault, context tree.Tree) map[string]*holdings {
	held := map[string]*holdings{}
	of := func(folder string) *holdings {
		if held[folder] == nil {
			held[folder] = &holdings{}
		}
		return held[folder]
	}
	for name, entry := range vault {
		if isHidden(name) {
			continue
		}
		if entry.Kind == tree.Folder {
			of(name)
			continue
		}
		for _, folder := range glob.Above(name) {
			h := of(folder)
			switch {
			case slices.Contains(codeExtensions, path.Ext(name)):
				h.code++
			case note.IsNote(name) && context[name].Kind == tree.Absent:
				h.notes++
			case context[name].Kind != tree.Absent && !isGuide(name):
				h.context++
			}
		}
	}
	return held
}

var codeExtensions = strings.Fields(".py .js .mjs .cjs .ts .tsx .sh .go .rb .rs .ps1 .css")

// isGuide reports whether a file tells of the folder that it is in, and so says nothing of what else belongs there.
func isGuide(name string) bool {
	return slices.Contains([]string{"readme.md", "agents.md", "claude.md", "gemini.md"}, glob.Fold(path.Base(name)))
}

// isUsable leaves out a folder whose name would be misread in a pattern or a link, and one of installed code.
func isUsable(folder string) bool {
	isMisread := strings.ContainsAny(folder, "*?[]{}\\#^|:\"\n\r\t") || strings.TrimSpace(folder) != folder
	return !isMisread && glob.Contained(folder) && !strings.HasPrefix(folder, "!") && path.Base(folder) != "node_modules"
}

func isHidden(name string) bool {
	return name != "." && (strings.HasPrefix(name, ".") || strings.Contains(name, "/."))
}

// inboxAmong gives the inbox that is nearest to the root.
func inboxAmong(folders []string) string {
	inbox := ""
	for _, folder := range folders {
		isNearer := inbox == "" || strings.Count(folder, "/") < strings.Count(inbox, "/")
		if isNearer && hasWord(path.Base(folder), inboxWords) {
			inbox = folder
		}
	}
	return inbox
}
