package shell

import (
	"path"
	"strings"
)

// Op is a kind of thing that a command does to a file.
type Op string

// The operations. A copy implies a read, so it comes with no Read of its own.
const (
	Read    Op = "read"    // the content of Path was read, by name or by glob
	Search  Op = "search"  // some or all of the files under the folder Path were read
	Mention Op = "mention" // Path was handed to an unknown program, or named in code that cannot be followed
	Write   Op = "write"
	Remove  Op = "remove"
	Move    Op = "move" // Path to To, one effect for each file
	Copy    Op = "copy" // Path to To, one effect for each file
	Link    Op = "link" // To now names Path
	Run     Op = "run"  // a simple command, before its other effects; Path is the program if it is a vault file
)

// Effect is one thing that a line did.
type Effect struct {
	Op Op
	// Path and To are vault-relative with slashes, cleaned, and with links resolved.
	// A path outside the vault is absolute, or starts with ../ when the root is unknown.
	Path, To string
	// Sure is false when the line may have ended or branched before this, when the file
	// may be gone already, and for a move, copy, link or removal whose command is known to have failed.
	Sure bool
	// Appends marks a Write that only adds to the end.
	Appends bool
	// Skips holds patterns, one a line, for what a Search is sure to leave out.
	Skips   string
	command *command
}

// Effects lists in order what line did. exit is its status, nil if unknown. next is the folder that
// a persistent shell is left in. A line that does not parse, or that takes too much work to follow,
// gives Mention effects for the vault files that its text names.
func (v *Vault) Effects(line, dir string, exit *int) (effects []Effect, next string) {
	f := v.start(line, dir, exit)
	from := f.dir
	f.line(line)
	if _, n := v.locate(f.dir, true); n == nil && v.holds(f.dir) {
		f.dir = from // nothing showed that the folder exists, so the cd failed
	}
	return f.effects, v.relative(f.dir)
}

// find locates a word. The path is "" if the word cannot be worked out.
func (f frame) find(word string, follow bool) (string, *node) {
	abs := absolute(word, f.dir)
	if word == "" || word == "-" || !f.spend(1+len(abs)/64) || !known(abs) || len(abs) > maxPath {
		return "", nil
	}
	return f.locate(abs, follow)
}

// emit records an effect on the located path p, whose node is n.
func (f frame) emit(op Op, p, to string, n *node) {
	if p != "" && (f.holds(p) || to != "" || !within(p, "/dev")) {
		sure := f.reached() && (n == nil || !n.doubtful)
		f.effects = append(f.effects, Effect{Op: op, Path: f.relative(p), To: f.relative(to), Sure: sure, Appends: f.appends, Skips: f.skips})
	}
}

// read reads files and returns what they hold. What exists outside the vault is not known, so it is assumed to.
func (f frame) read(words ...string) *stream {
	content := unknownStream()
	for _, word := range words {
		for _, folder := range f.listedFolders(word) {
			f.searched(folder)
		}
		p, n := f.find(word, true)
		if n.isFile() || n == nil && !f.holds(p) {
			f.emit(Read, p, "", n)
		}
		if n != nil && n.content != nil && len(words) == 1 {
			content = n.content
		}
	}
	return content
}

func (f frame) searched(folder string) {
	f.emit(Search, folder, "", nil)
	if folder != f.root && within(f.root, folder) {
		f.emit(Search, f.root, "", nil)
	}
}

func (f frame) write(words ...string) {
	for _, word := range words {
		f.noteBlindWrite(word)
		p, _ := f.find(word, true)
		f.store(p, nil)
	}
}

func (f frame) store(p string, content *stream) {
	if _, n := f.locate(p, false); p != "" && !n.isFolder() && (f.holds(p) || !within(p, "/dev")) {
		f.emit(Write, p, "", nil)
		f.put(p, &node{content: content})
	}
}

// edit rewrites files in place. Editors rename a new file over the old, so a link's target is untouched.
func (f frame) edit(words ...string) {
	for _, word := range words {
		f.read(word)
		if p, n := f.find(word, false); n.isFile() {
			f.store(p, nil)
		}
	}
}

// eachFile visits what is not a folder at or under p, with its path below p.
func (f frame) eachFile(p string, n *node, visit func(p, below string, n *node)) {
	n.walk(p, func(file string, n *node) bool {
		if n.isFile() {
			visit(file, strings.TrimPrefix(file[len(p):], "/"), n)
		}
		return f.spend(1 + len(file)/64)
	})
}

// takeAway drops a path from the tree. If that is not sure its files stay, so that a later read still shows.
func (f frame) takeAway(p string, n *node) {
	if f.reached() && p != f.root {
		f.delete(p)
		return
	}
	f.eachFile(p, n, func(_, _ string, n *node) { n.doubtful = true })
}

func (f frame) remove(recursive bool, words ...string) {
	f.sure = f.sure && !f.failed()
	for _, word := range words {
		if p, n := f.find(word, false); n.isFile() || n != nil && recursive {
			f.eachFile(p, n, func(p, _ string, n *node) { f.emit(Remove, p, "", n) })
			f.takeAway(p, n)
		}
	}
}

// transfer moves or copies source to the located path to.
func (f frame) transfer(op Op, source, to string, recursive bool, only filter) {
	f.sure = f.sure && !f.failed()
	from, n := f.find(source, op == Copy)
	switch {
	case to == "" || within(to, "/dev") && !f.holds(to):
		if op == Copy {
			f.readAll(only, source)
		}
		return
	case from == "":
		f.read(source)
		f.store(to, nil)
		return
	case n == nil && (f.proven() || !f.holds(from)):
		n = &node{} // made by a program that was not followed
	case n == nil || from == to || n.isFolder() && (!recursive || within(to, from)):
		return
	}
	if n.isFolder() {
		f.put(to, newFolder())
	}
	f.eachFile(from, n, func(p, below string, n *node) {
		if !only.admits(path.Join(path.Base(from), below)) {
			return
		}
		dest, _ := f.locate(path.Join(to, below), op == Copy)
		f.emit(op, p, dest, n)
		f.put(dest, &node{link: n.link, content: n.content, doubtful: n.doubtful || f.failed()})
	})
	if op == Move {
		f.takeAway(from, n)
	}
}

// link makes the located path to name source. A hard link is kept as a symbolic one, since writes pass through both.
func (f frame) link(source, to string, symbolic bool) {
	if to == "" || !known(source) {
		return
	}
	target := absolute(source, f.dir)
	if symbolic {
		target = absolute(source, path.Dir(to))
	} else {
		source = target
	}
	if p, _ := f.find(target, true); p != "" {
		f.sure = f.sure && !f.failed()
		f.emit(Link, p, to, nil)
		if !f.failed() {
			f.put(to, &node{link: source})
		}
	}
}

// readAll reads files and all the files in folders, as an archiver does.
func (f frame) readAll(only filter, words ...string) {
	for _, word := range words {
		p, n := f.find(word, true)
		if n == nil {
			f.read(word)
		}
		f.eachFile(p, n, func(p, below string, n *node) {
			if only.admits(path.Join(word, below)) {
				f.emit(Read, p, "", n)
			}
		})
	}
}

func (f frame) mention(words ...string) {
	for _, word := range words {
		if p, n := f.find(word, true); n != nil && f.holds(p) {
			f.emit(Mention, p, "", n)
		}
	}
}

// mentionIn looks for paths in code. A lone word names a folder only if it is quoted, or it could be a variable.
func (f frame) mentionIn(code string) {
	seen := map[string]bool{f.root: true}
	try := func(word string, quoted bool) {
		if glob := strings.IndexByte(word, '*'); glob >= 0 {
			word, _ = path.Split(word[:glob])
		}
		p, n := f.locate(absolute(word, f.dir), true)
		if n != nil && f.holds(p) && !seen[p] && (quoted || n.isFile() || strings.Contains(word, "/")) {
			seen[p] = true
			f.emit(Mention, p, "", n)
		}
	}
	tried := map[string]bool{}
	for _, piece := range splitAt(code, "'\"`\n") {
		try(piece, true)
		for _, word := range splitAt(piece, " \t\r()[]{}<>|&;,=") {
			if !tried[word] {
				tried[word] = true
				try(strings.TrimRight(word, `\`), false)
			}
		}
	}
}

func splitAt(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}
