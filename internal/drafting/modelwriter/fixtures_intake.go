package modelwriter

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// The most that a model may write in one fixture. The guide states them too.
const (
	mostEntries = 200
	largestFile = 64 << 10
)

// dataExtensions are those of the files that a model may write. Nothing runs them.
var dataExtensions = []string{".md", ".txt", ".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml", ".canvas", ".base"}

func isData(name string) bool {
	return slices.Contains(dataExtensions, strings.ToLower(path.Ext(name)))
}

// steeringFiles matches what gives an agent orders, or makes its CLI or a tool run something.
func steeringFiles() glob.Set {
	clis := harnesses.Files()
	patterns := slices.Concat(
		[]string{fixtures.Contract, "./" + fixtures.PolicyFile, tree.GitFolder, ".agents", "package.json", "node_modules"},
		clis.ContractAliases, clis.OtherContracts, clis.Rules, clis.Skills, clis.Guards, clis.Personal)
	for _, pattern := range clis.Guards {
		if folder, _, isNested := strings.Cut(strings.TrimPrefix(pattern, "./"), "/"); isNested {
			patterns = append(patterns, folder+"/")
		}
	}
	return glob.New(patterns...)
}

// intake copies the files of one fixture into memory, and refuses those that a model may not write.
type intake struct {
	context tree.Tree
	old     *draft
	entries int
	faults  []string
}

func (in *intake) fault(format string, args ...any) {
	in.faults = append(in.faults, fmt.Sprintf(format, args...))
}

// takeTree takes initial/ or after/. It gives nil if there is no such folder.
func (in *intake) takeTree(folder tree.Tree, part string) tree.Tree {
	files := filesUnder(folder, part)
	if files == nil {
		if folder[part].Kind != tree.Absent {
			in.fault("%s must be a folder", part)
		}
		return nil
	}
	steering := steeringFiles()
	inContext := map[string]bool{}
	for _, name := range in.context.Paths() {
		inContext[glob.Fold(name)] = true
	}
	taken := tree.Tree{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry := files[name]
		if old, isOld := in.oldEntry(part, name, entry); isOld {
			taken[name] = old
			continue
		}
		if isSameEntry(in.context[name], entry) && entry.Kind != tree.Folder || isLeftOver(name) {
			continue
		}
		in.entries++
		shown := path.Join(part, name)
		replacesContext := part == initialFolder && inContext[glob.Fold(name)] && in.old.initial[name].Kind == tree.Absent
		switch {
		case in.entries > mostEntries:
			in.fault("%s passes the limit of %d files and folders in a fixture", part, mostEntries)
			return nil
		case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || strings.Contains(name, `\`):
			in.fault("%q is no fit name for a file", shown)
		case entry.Kind == tree.Folder && in.context[name].Kind == tree.Folder:
			taken[name] = entry
		case steering.Match(name) || fixtures.IsSecret(name):
			in.fault("%s would be taken for orders, settings or secrets; remove it", shown)
		case entry.Kind == tree.Folder:
			taken[name] = entry
		case replacesContext:
			in.fault("%s would replace a file of %s/; remove it", shown, contextFolder)
		case entry.Kind == tree.File && !isData(name):
			in.fault("%s is not a note or data (%s); remove it", shown, strings.Join(dataExtensions, " "))
		default:
			taken[name] = in.takeFile(shown, entry)
		}
	}
	return taken
}

// oldEntry finds an entry in the fixture that the model was given. In after/, it may be a copy from initial/.
func (in *intake) oldEntry(part, name string, entry tree.Entry) (old tree.Entry, found bool) {
	if isSameEntry(in.old.initial[name], entry) {
		return in.old.initial[name], true
	}
	return in.old.after[name], part == afterFolder && isSameEntry(in.old.after[name], entry)
}

// isSameEntry is false for a file that cannot be read, which is then reported as it is taken.
func isSameEntry(a, b tree.Entry) bool {
	if a.Kind != tree.File {
		return a.Kind == b.Kind && a.Target == b.Target
	}
	same, _ := tree.Same(a, b)
	return same
}

// isLeftOver reports whether a file is one that running a tool leaves, or one that only holds a folder open.
func isLeftOver(name string) bool {
	return tree.IsLitter(name) || slices.Contains([]string{"__pycache__", ".gitkeep", ".keep"}, path.Base(name))
}

// takeFile gives a copy in memory, or nothing if the file is absent or refused.
func (in *intake) takeFile(name string, entry tree.Entry) tree.Entry {
	if entry.Kind == tree.Absent {
		return entry
	}
	if entry.Kind != tree.File {
		in.fault("%s must be a plain file, and not a link or the like", name)
		return tree.Entry{}
	}
	text, err := readStart(entry, largestFile+1)
	switch {
	case err != nil:
		in.fault("%s cannot be read", name)
	case len(text) > largestFile:
		in.fault("%s passes the limit of %d KiB for a file", name, largestFile>>10)
	case !utf8.ValidString(text) || strings.Contains(text, "\x00") || strings.HasPrefix(text, "#!"):
		in.fault("%s must be UTF-8 text, and no script", name)
	default:
		return tree.Text(text)
	}
	return tree.Entry{}
}

func readStart(entry tree.Entry, size int64) (string, error) {
	file, err := entry.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, size))
	return string(data), err
}
