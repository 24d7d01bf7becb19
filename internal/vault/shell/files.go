package shell

import (
	"path"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// locateWord locates the file that a word of the line names. The path is "" if the word cannot be worked out.
func (f frame) locateWord(word string, follow bool) (string, *node) {
	if word == "" || word == "-" {
		return "", nil
	}
	abs := absolute(word, f.dir)
	if !f.spend(1+len(abs)/bytesPerUnit) || !known(abs) || len(abs) > maxPath {
		return "", nil
	}
	return f.locate(abs, follow)
}

// eachFile visits what is not a folder at or under p, with its path below p.
func (f frame) eachFile(p string, n *node, visit func(file, below string, n *node)) {
	n.walk(p, func(file string, n *node) bool {
		if n.isFile() {
			visit(file, strings.TrimPrefix(file[len(p):], "/"), n)
		}
		return f.spend(1 + len(file)/bytesPerUnit)
	})
}

// read reads files and returns what they hold. What exists outside the vault is not known, so it is assumed to.
func (f frame) read(words ...string) *stream {
	all := &stream{}
	for _, word := range words {
		for _, folder := range f.foldersBehind(word) {
			f.emitSearch(folder)
		}
		if !known(word) {
			f.mention(word)
		}
		p, n := f.locateWord(word, followLink)
		if n.isFile() || n == nil && !f.holds(p) {
			f.emit(Read, p, "", n)
		}
		content := f.contentAt(p, n)
		if word == "-" {
			content = f.stdin()
		}
		if f.spend(content.cost()) {
			all.add(content)
		}
	}
	return all
}

// contentAt gives what the located path p holds, whose node is n.
func (f frame) contentAt(p string, n *node) *stream {
	switch {
	case n.hasContent():
		// The files that went into it may have changed since, so they are left out.
		return &stream{text: n.content.text, listed: n.content.listed, isGuess: n.content.isGuess}
	case n.isFile():
		return &stream{text: []byte(unknown), files: []string{f.relative(p)}}
	}
	return unknownStream()
}

// readAll reads files and all the files in folders, as an archiver does.
func (f frame) readAll(only filter, words ...string) {
	for _, word := range words {
		p, n := f.locateWord(word, followLink)
		if n == nil {
			f.read(word)
			continue
		}
		f.eachFile(p, n, func(file, below string, n *node) {
			if only.admits(path.Join(word, below)) {
				f.emit(Read, file, "", n)
			}
		})
	}
}

func (f frame) write(words ...string) {
	for _, word := range words {
		f.writeText(word, nil)
	}
}

// writeText reports whether the word names a file.
func (f frame) writeText(word string, content *stream) bool {
	f.noteBlindWrite(word)
	p, _ := f.locateWord(word, followLink)
	f.writeAt(p, content)
	return p != ""
}

// writeAt writes the located path p. content is nil if it is not known.
func (f frame) writeAt(p string, content *stream) {
	_, n := f.locate(p, keepLink)
	if p == "" || n.isFolder() || f.isDevice(p) {
		return
	}
	f.emitWrite(p, content)
	written := &node{content: content}
	if f.appends {
		written = &node{source: withSource(p, n, content.String())}
	}
	f.put(p, written)
}

// edit rewrites files in place. Editors rename a new file over the old, so a link's target is untouched.
func (f frame) edit(words ...string) {
	for _, word := range words {
		f.read(word)
		if p, n := f.locateWord(word, keepLink); n.isFile() {
			f.writeAt(p, nil)
		}
	}
}

func (f frame) remove(recursive bool, words ...string) {
	f.sure = f.sure && !f.failed()
	for _, word := range words {
		p, n := f.locateWord(word, keepLink)
		if n.isFile() || n.isFolder() && recursive {
			f.eachFile(p, n, func(file, _ string, n *node) { f.emit(Remove, file, "", n) })
			f.dropFromTree(p, n)
		}
	}
}

// dropFromTree deletes a located path. If that is not sure its files stay, so that a later read still shows.
func (f frame) dropFromTree(p string, n *node) {
	if f.reached() && p != f.root {
		f.delete(p)
		return
	}
	f.eachFile(p, n, func(_, _ string, n *node) { n.mayBeGone = true })
}

// transfer moves or copies the word source to the located path to.
func (f frame) transfer(op Op, source, to string, recursive bool, only filter) {
	f.sure = f.sure && !f.failed()
	follow := op == Copy // a move takes the link itself
	from, n := f.locateWord(source, follow)
	if to == "" || f.isDevice(to) {
		if op == Copy {
			f.readAll(only, source)
		}
		return
	}
	if from == "" {
		f.read(source)
		f.writeAt(to, nil)
		return
	}
	if n == nil {
		if f.holds(from) && !f.succeeded() {
			return
		}
		n = &node{} // made by a program that was not followed
	} else if from == to {
		return
	}
	if n.isFolder() {
		if !recursive || glob.Under(to, from) {
			return
		}
		f.put(to, newFolder())
	}
	f.eachFile(from, n, func(file, below string, n *node) {
		if !only.admits(path.Join(path.Base(from), below)) {
			return
		}
		dest, _ := f.locate(path.Join(to, below), follow)
		f.emit(op, file, dest, n)
		f.put(dest, &node{link: n.link, content: n.content, source: n.source, mayBeGone: n.mayBeGone || f.failed()})
	})
	if op == Move {
		f.dropFromTree(from, n)
	}
}

// link makes the located path to name source. A hard link is kept as a symbolic one, since writes pass through both.
func (f frame) link(source, to string, symbolic bool) {
	if to == "" || !known(source) {
		return
	}
	stored := source
	target := absolute(source, path.Dir(to))
	if !symbolic {
		target = absolute(source, f.dir)
		stored = target
	}
	p, _ := f.locateWord(target, followLink)
	if p == "" {
		return
	}
	f.sure = f.sure && !f.failed()
	f.emit(Link, p, to, nil)
	if !f.failed() {
		f.put(to, &node{link: stored})
	}
}
