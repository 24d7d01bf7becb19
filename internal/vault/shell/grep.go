package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// A searchTool is a program like grep.
type searchTool struct {
	names      []string
	takesValue []string // options, besides grepTakesValue
	listsFiles []string // options, besides --files, with which it prints names and reads nothing
	// A classic grep enters folders only when asked, and applies its patterns to files that are named too.
	classic        bool
	prefersStdin   bool // given no path, it searches piped input and not the current folder
	takesPathspecs bool
}

// grepTakesValue holds the options that take a value in every searchTool.
var grepTakesValue = []string{
	"-e", "-f", "-m", "-A", "-B", "-C", "-d", "-D", "--regexp", "--file", "--max-count",
	"--context", "--after-context", "--before-context",
	"--include", "--exclude", "--exclude-dir", "--exclude-from", "--directories", "--max-depth",
}

var searchTools = []searchTool{
	{
		names:   []string{"grep", "egrep", "fgrep"},
		classic: true,
	},
	{
		names: []string{"rg"},
		takesValue: []string{
			"-g", "--glob", "--iglob", "-t", "--type", "-T", "--type-not", "-r", "--replace", "-j", "-M", "-E",
			"--sort", "--color", "--ignore-file", "--max-columns",
		},
		prefersStdin: true,
	},
	{
		names:        []string{"ag", "ack"},
		takesValue:   []string{"-G", "-g", "--ignore", "--ignore-dir", "--depth"},
		listsFiles:   []string{"-g"},
		prefersStdin: true,
	},
}

var gitGrep = searchTool{takesPathspecs: true}

func searchToolNamed(name string) (searchTool, bool) {
	i := slices.IndexFunc(searchTools, func(t searchTool) bool { return slices.Contains(t.names, name) })
	if i < 0 {
		return searchTool{}, false
	}
	return searchTools[i], true
}

func (t searchTool) entersFolders(a arguments) bool {
	return !t.classic ||
		a.has("-r", "-R", "--recursive", "--dereference-recursive") ||
		slices.Contains(a.values("-d", "--directories"), "recurse")
}

func (t searchTool) parse(args []string) arguments {
	return parseArguments(args, slices.Concat(grepTakesValue, t.takesValue)...)
}

// printsNoText reports whether a search gives only names, counts or a status.
func (t searchTool) printsNoText(a arguments) bool {
	return a.has("-l", "-c", "-q", "--files-with-matches", "--files-without-match", "--count", "--quiet") ||
		t.classic && a.has("-L")
}

func (f frame) grep(tool searchTool, args []string) {
	a := tool.parse(args)
	if a.has("--help", "--version", "-V", "--type-list") {
		return
	}
	if a.has("--files") || a.has(tool.listsFiles...) {
		f.printSomeFileIn(f.foldersAmong(a.operands))
		return
	}
	f.read(a.values("-f", "--file")...)
	paths := a.operands
	if !a.has("-e", "-f", "--regexp", "--file") {
		paths = a.operandsAfter(1) // the first is what to look for
	}
	f.measures = f.measures || tool.printsNoText(a)
	only := f.grepFilter(a)
	f.skips = f.sureSkips(a)
	if tool.takesPathspecs {
		paths = f.splitPathspecs(paths, &only)
	}
	recursive := tool.entersFolders(a)
	if len(paths) == 0 {
		if !recursive || tool.prefersStdin && f.in != nil {
			f.printSomeOfStdin()
			return
		}
		paths = []string{"."}
	}
	for _, word := range paths {
		p, n := f.locateWord(word, followLink)
		if n.isFolder() {
			if recursive {
				f.searchFolder(word, p, n, only)
			}
		} else if !tool.classic || only.admits(path.Base(word)) {
			f.read(word)
		}
	}
	f.printUnknown()
}

func (f frame) grepFilter(a arguments) filter {
	only := f.excluding(a.values("--exclude", "--exclude-dir", "--ignore", "--ignore-dir"))
	only.include = a.values("--include")
	for _, wildcard := range a.values("-g", "--glob", "--iglob") {
		if excluded, ok := strings.CutPrefix(wildcard, "!"); ok {
			only.exclude = append(only.exclude, excluded)
		} else {
			only.include = append(only.include, wildcard)
		}
	}
	return only
}

// sureSkips keeps the exclusions that cannot fail to work, for Effect.Skips.
func (f frame) sureSkips(a arguments) string {
	var skips []string
	for _, name := range a.values("--exclude-dir") {
		name = strings.TrimSuffix(name, "/")
		if !strings.Contains(name, "/") { // grep compares it with one name at a time
			skips = append(skips, "**/"+name+"/")
		}
	}
	for _, wildcard := range a.values("-g", "--glob", "--iglob") {
		name, excludes := strings.CutPrefix(wildcard, "!")
		switch {
		case !excludes: // in rg a later glob brings back what an earlier one left out
			skips = nil
		case strings.HasPrefix(name, "./"): // matches nothing
		case strings.Contains(strings.TrimSuffix(name, "/"), "/"):
			skips = append(skips, f.relative(f.dir)+"/"+name)
		default:
			skips = append(skips, "**/"+name)
		}
	}
	return strings.Join(skips, "\n")
}

// searchFolder records the search of the folder that word names, which is located at p.
func (f frame) searchFolder(word, p string, n *node, only filter) {
	filtered := len(only.include)+len(only.exclude) > 0
	if filtered && f.holds(p) && p != f.root && !f.admitsAnyFile(only, word, n) {
		return
	}
	for _, folder := range f.narrowSearch(p, only.include) {
		f.emitSearch(folder)
	}
}

func (f frame) admitsAnyFile(only filter, word string, folder *node) bool {
	admitted := false
	folder.walk(path.Clean(word), func(file string, n *node) bool {
		admitted = admitted || n.isFile() && only.admits(file)
		return !admitted && f.spend(1)
	})
	return admitted
}

// narrowSearch gives the folders below p to which the include patterns confine a search, or else p itself.
func (f frame) narrowSearch(p string, includes []string) []string {
	var folders []string
	for _, include := range includes {
		base, _ := doublestar.SplitPattern(unanchored(include))
		folder, n := f.locateWord(base, followLink)
		if !n.isFolder() || glob.Under(p, folder) {
			return []string{p}
		}
		if glob.Under(folder, p) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return []string{p}
	}
	return folders
}
