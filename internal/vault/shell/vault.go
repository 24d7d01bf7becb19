package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	maxPath  = 4096
	maxLinks = 40
	// unnamed stands for each folder down to a vault whose own path is not known.
	unnamed = "/\uFFFE"
)

// Vault is the file tree that lines are read against. It follows their effects, so later lines see
// the files and links that earlier ones made, moved or removed. It is not safe for concurrent use.
type Vault struct {
	root     string
	top      *node // "/", so that a detour through /tmp is followed too
	size     int
	required map[string][]*command // kept for Effect.Runs
	env      map[string]string
	gaveUp   bool
	// blindWrites holds the folders in which a file is written whose name is known only at run time.
	blindWrites map[string]bool
}

type node struct {
	name         string
	kids, folded map[string]*node // by exact and by folded name; nil unless a folder
	link         string
	doubtful     bool    // a command that may not have run, or that failed, took it away
	content      *stream // what a redirection put there
	unread       *unread
}

func newFolder() *node         { return &node{kids: map[string]*node{}, folded: map[string]*node{}} }
func (n *node) isFolder() bool { return n != nil && n.kids != nil }
func (n *node) isFile() bool   { return n != nil && n.kids == nil }

// NewVault starts from vault-relative files and symbolic links (path to target as stored).
// A name that ends in a slash is a folder, which is how an empty one is made known.
func NewVault(root string, files []string, links map[string]string) *Vault {
	v := &Vault{root: strings.Repeat(unnamed, 8), top: newFolder(), size: len(files), required: map[string][]*command{}}
	if root != "" {
		v.root = path.Clean(absolute(root, "/"))
	}
	v.put(v.root, newFolder())
	// macOS has two spellings for its temporary folders.
	for _, dir := range []string{"/tmp", "/var"} {
		if within(v.root, dir) {
			v.put("/private"+dir, &node{link: dir})
		} else if within(v.root, "/private"+dir) {
			v.put(dir, &node{link: "/private" + dir})
		}
	}
	for _, file := range files {
		if strings.HasSuffix(file, "/") {
			v.put(path.Join(v.root, file), newFolder())
		} else {
			v.put(path.Join(v.root, file), &node{})
		}
	}
	for name, target := range links {
		v.put(path.Join(v.root, name), &node{link: target})
	}
	return v
}

// Resolve turns a path from a tool call (relative to dir, or absolute; either kind of slash)
// into the form of Effect.Path, following links.
func (v *Vault) Resolve(path, dir string) string {
	p, _ := v.locate(absolute(path, absolute(dir, v.root)), true)
	return v.relative(p)
}

// Add records a file made by other means, such as an edit tool.
func (v *Vault) Add(path string) {
	p, _ := v.locate(absolute(path, v.root), true)
	v.put(p, &node{})
}

// Files lists the files now under a folder, with those whose removal was not sure.
func (v *Vault) Files(folder string) (files []string) {
	p, n := v.locate(absolute(folder, v.root), true)
	n.walk(p, func(p string, n *node) bool {
		if n.isFile() {
			files = append(files, v.relative(p))
		}
		return true
	})
	return files
}

// locate gives an absolute path the tree's spelling and finds its node, if it has one.
// Links are followed, the last only if follow is set.
func (v *Vault) locate(abs string, follow bool) (string, *node) {
	names, nodes := []string{""}, []*node{v.top}
	for todo, links := strings.Split(abs, "/"), 0; len(todo) > 0; {
		name := todo[0]
		todo = todo[1:]
		if name == "" || name == "." {
			continue
		}
		if name == ".." {
			up := max(len(names)-1, 1)
			names, nodes = names[:up], nodes[:up]
			continue
		}
		var n *node
		if parent := nodes[len(nodes)-1]; parent.isFolder() {
			n = parent.kid(name)
		}
		if n != nil && n.link != "" && (follow || len(todo) > 0) && links < maxLinks {
			links++
			todo = append(strings.Split(absolute(n.link, strings.Join(names, "/")), "/"), todo...)
			names, nodes = names[:1], nodes[:1]
			continue
		}
		if n != nil {
			name = n.name
		}
		names, nodes = append(names, name), append(nodes, n)
	}
	return "/" + strings.Join(names[1:], "/"), nodes[len(nodes)-1]
}

// put places n at a located path, making folders on the way. It replaces a file but never a folder.
func (v *Vault) put(p string, n *node) {
	names := strings.Split(p, "/")[1:]
	at := v.top
	for i, name := range names {
		if !at.isFolder() || name == "" || len(p) > maxPath {
			return
		}
		next := at.kids[name]
		if last := i == len(names)-1; next == nil || last && next.isFile() {
			if next = n; !last {
				next = newFolder()
			}
			next.name = name
			at.kids[name], at.folded[fold(name)] = next, next
		}
		at = next
	}
}

func (v *Vault) delete(p string) {
	if _, parent := v.locate(path.Dir(p), true); parent.isFolder() {
		delete(parent.kids, path.Base(p))
		delete(parent.folded, fold(path.Base(p)))
	}
}

// walk visits n, which is at p, and in name order all that is below wherever visit returns true.
func (n *node) walk(p string, visit func(string, *node) bool) {
	if n == nil || !visit(p, n) || n.isFile() {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(n.all())) {
		n.kids[name].walk(strings.TrimSuffix(p, "/")+"/"+name, visit)
	}
}

func (v *Vault) holds(p string) bool { return within(p, v.root) }

// relative turns a located path into the form of Effect.Path.
func (v *Vault) relative(p string) string {
	switch {
	case p == v.root:
		return "."
	case v.holds(p):
		return strings.TrimPrefix(p[len(v.root):], "/")
	case strings.HasPrefix(p, unnamed):
		up := strings.Count(v.root, unnamed) - strings.Count(p, unnamed)
		return path.Clean(strings.Repeat("../", max(up, 1)) + strings.ReplaceAll(p, unnamed, ""))
	case p != "" && hasDrive(p[1:]):
		return p[1:]
	}
	return p
}

// absolute joins without cleaning, since ".." after a link is not a matter of text.
func absolute(name, dir string) string {
	switch name = strings.ReplaceAll(name, `\`, "/"); {
	case hasDrive(name):
		return "/" + name
	case path.IsAbs(name):
		return name
	}
	return dir + "/" + name
}

func hasDrive(p string) bool { return len(p) > 2 && p[1:3] == ":/" && isWordByte(p[0]) }

func within(p, dir string) bool {
	rest, ok := strings.CutPrefix(p, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }
