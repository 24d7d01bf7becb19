package shell

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/pattern"
)

// A matcher compiles wildcards in which * crosses slashes, as it does for find, tar and grep.
type matcher struct {
	*walker
	compiled map[string]*regexp.Regexp
}

func (m matcher) matches(wildcard, name string) bool {
	rx, ok := m.compiled[wildcard]
	if !ok && m.spend(10+len(wildcard)) {
		if expr, err := pattern.Regexp(wildcard, pattern.EntireString); err == nil {
			rx, _ = regexp.Compile(expr)
		}
		m.compiled[wildcard] = rx
	}
	return rx != nil && m.spend(1+len(wildcard)*len(name)/4096) && rx.MatchString(name)
}

// A filter holds a program's include and exclude patterns. The zero value admits every file.
type filter struct {
	matcher
	include, exclude []string
}

func (f frame) filter(include, exclude []string) filter {
	return filter{matcher{f.walker, map[string]*regexp.Regexp{}}, include, exclude}
}

// admits takes a pattern to cover a file if it matches any run of the names in its path.
func (l filter) admits(file string) bool {
	covers := func(p string) bool {
		p, file := fold(strings.ReplaceAll(bare(p), "**/", "*")), "/"+fold(file)+"/"
		if open, end := strings.IndexByte(p, '{'), strings.IndexByte(p, '}'); 0 <= open && open < end {
			return slices.ContainsFunc(strings.Split(p[open+1:end], ","), func(choice string) bool {
				return l.matches("*/"+p[:open]+choice+p[end+1:]+"/*", file)
			})
		}
		return l.matches("*/"+p+"/*", file)
	}
	return !slices.ContainsFunc(l.exclude, covers) && (len(l.include) == 0 || slices.ContainsFunc(l.include, covers))
}

func bare(pattern string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "**/"), "/")
}

const (
	greps       = "grep egrep fgrep rg ag ack"
	grepOptions = "-e -f -m -A -B -C -d -D --regexp --file --max-count --context --after-context --before-context " +
		"--include --exclude --exclude-dir --exclude-from --directories --max-depth"
	rgOptions = " -g --glob --iglob -t --type -T --type-not -r --replace -j -M -E --sort --color --ignore-file --max-columns"
	agOptions = " -G -g --ignore --ignore-dir --depth"
)

func (f frame) grep(name string, args []string) {
	valued, classic := grepOptions, strings.HasSuffix(name, "grep")
	if name == "rg" {
		valued += rgOptions
	} else if among(name, "ag ack") {
		valued += agOptions
	}
	a := parseArguments(args, valued, false)
	if a.has("--help --version -V --type-list") {
		return
	}
	if a.has("--files") || among(name, "ag ack") && a.has("-g") {
		f.printSome(a.operands)
		return
	}
	f.read(a.values("-f --file")...)
	words := a.operands
	if !a.has("-e -f --regexp --file") {
		words = a.after(1)
	}
	only := f.filter(a.values("--include"), a.values("--exclude --exclude-dir --ignore --ignore-dir"))
	for _, glob := range a.values("-g --glob --iglob") {
		if excluded, ok := strings.CutPrefix(glob, "!"); ok {
			only.exclude = append(only.exclude, excluded)
		} else {
			only.include = append(only.include, glob)
		}
	}
	f.skips = f.sureSkips(a)
	if name == "git" {
		words = f.pathspecs(words, &only)
	}
	recursive := !classic || a.has("-r -R --recursive --dereference-recursive") || slices.Contains(a.values("-d --directories"), "recurse")
	if len(words) == 0 {
		if !recursive || f.in != nil && among(name, "rg ag ack") {
			f.print(someFileIn(f.stdin().listed)+"\n", f.stdin().listed...)
			return
		}
		words = []string{"."}
	}
	for _, word := range words {
		if p, n := f.find(word, true); recursive && n.isFolder() {
			f.search(word, p, n, only)
		} else if !n.isFolder() && (!classic || only.admits(path.Base(word))) {
			f.read(word)
		}
	}
	f.print(unknown + "\n")
}

// sureSkips keeps the exclusions that cannot fail to work. grep compares --exclude-dir
// with one name at a time, and in rg a later glob brings back what an earlier one left out.
func (f frame) sureSkips(a arguments) string {
	var skips []string
	for _, name := range a.values("--exclude-dir") {
		if name = strings.TrimSuffix(name, "/"); !strings.Contains(name, "/") {
			skips = append(skips, "**/"+name+"/")
		}
	}
	for _, glob := range a.values("-g --glob --iglob") {
		switch name, excludes := strings.CutPrefix(glob, "!"); {
		case !excludes:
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

// pathspecs moves git's patterns into the filter, and drops revisions.
func (f frame) pathspecs(words []string, only *filter) (paths []string) {
	for _, word := range words {
		if _, n := f.find(word, true); n != nil || !known(word) {
			paths = append(paths, word)
		} else if strings.HasPrefix(word, ":") {
			only.exclude = append(only.exclude, strings.TrimLeft(strings.TrimPrefix(word, ":(exclude)"), ":!^"))
		} else if strings.ContainsAny(word, "*/") {
			only.include = append(only.include, word)
		}
	}
	return paths
}

// search emits the search of one folder, narrowed to the folders that its include patterns name.
func (f frame) search(word, p string, n *node, only filter) {
	if f.holds(p) && p != f.root && len(only.include)+len(only.exclude) > 0 {
		admitted := false
		n.walk(path.Clean(word), func(file string, n *node) bool {
			admitted = admitted || n.isFile() && only.admits(file)
			return !admitted && f.spend(1)
		})
		if !admitted {
			return
		}
	}
	var folders []string
	for _, include := range only.include {
		base, _ := doublestar.SplitPattern(bare(include))
		folder, n := f.find(base, true)
		if !n.isFolder() || within(p, folder) {
			folders = nil
			break
		} else if within(folder, p) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	if folders == nil {
		folders = []string{p}
	}
	for _, folder := range folders {
		f.searched(folder)
	}
}

// folders locates the folders among words, or the current one if there are no words.
func (f frame) folders(words []string) (folders []string) {
	if len(words) == 0 {
		words = []string{"."}
	}
	for _, word := range words {
		if p, n := f.find(word, true); n.isFolder() {
			folders = append(folders, p)
		}
	}
	return folders
}

// printSome prints a listing of folders whose lines cannot be worked out.
func (f frame) printSome(words []string) {
	folders := f.folders(words)
	f.print(someFileIn(folders)+"\n", folders...)
}

func (f frame) ls(a arguments) {
	if f.out == nil {
		return
	}
	folders := f.folders(a.operands)
	switch plain := len(a.options) == len(a.values("-1 -a -A -t -r -S -d")); {
	case plain && len(a.operands) > 0 && (len(folders) == 0 || a.has("-d")):
		for _, word := range a.operands {
			if p, n := f.find(word, true); n != nil && !slices.Contains(folders, path.Dir(p)) && f.spend(len(folders)) {
				folders = append(folders, path.Dir(p))
			}
		}
		f.print(strings.Join(a.operands, "\n")+"\n", folders...)
	case plain && len(folders) == 1 && len(a.operands) <= 1:
		_, n := f.locate(folders[0], true)
		f.spend(len(n.all()))
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(n.kids)), func(name string) bool { return name[0] == '.' && !a.has("-a -A") })
		f.print(strings.Join(names, "\n")+"\n", folders...)
	default:
		f.printSome(a.operands)
	}
}

func (f frame) xargs(args []string) {
	a := parseArguments(args, "-I -J -n -L -P -d -s -E -a -i? --max-args --delimiter", true)
	if files := a.values("-a"); len(files) > 0 {
		f.in = f.read(files...)
	}
	items, placeholder, batch := f.input(" \t\n"), "", 0
	if a.has("-0 --null -d --delimiter -I -i") {
		items = f.input("\n")
	}
	for _, n := range a.values("-n -L --max-args") {
		batch, _ = strconv.Atoi(n)
	}
	for _, text := range a.values("-I -i") {
		placeholder, batch = cmp.Or(text, "{}"), 1
	}
	if len(a.operands) == 0 {
		a.operands = []string{"echo"}
	}
	f.runOver(a.operands, items, f.stdin().listed, placeholder, batch)
}

// runOver runs a command on batches of items from a listing of folders. Batch 0 is all at once.
func (f frame) runOver(command, items, listed []string, placeholder string, batch int) {
	if len(items) == 0 || len(command) == 0 {
		return
	}
	// Grep over a listing of the whole vault is a wide search, the same as grep -r.
	top := func(item string) string {
		p, _ := f.find(item, false)
		name, _, _ := strings.Cut(f.relative(p), "/")
		return name
	}
	if among(command[0], greps) && slices.Contains(listed, f.root) && top(items[0]) != top(items[len(items)-1]) {
		items = []string{someFileIn([]string{f.root})}
	}
	if batch <= 0 {
		batch = len(items)
	}
	f.in = nil
	for group := range slices.Chunk(items, batch) {
		args := slices.Clone(command)
		if placeholder == "" {
			args = append(args, group...)
		} else {
			for i, arg := range args {
				if !f.spend(1 + (len(arg)+strings.Count(arg, placeholder)*len(group[0]))/64) {
					return
				}
				args[i] = strings.ReplaceAll(arg, placeholder, group[0])
			}
		}
		f.subshell(Masked).run(args)
	}
}
