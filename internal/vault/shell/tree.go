package shell

import (
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	maxPath  = 4096
	maxLinks = 40
)

// What locate does with a link that is the last name in a path.
const (
	followLink = true
	keepLink   = false
)

// A node is a file, link or folder. A nil node is one that does not exist, or is not known to.
type node struct {
	name         string
	children     map[string]*node // nil unless a folder
	byFoldedName map[string]*node // the same children
	link         string
	mayBeGone    bool        // a command that may not have run, or that failed, took it away
	content      *stream     // what a redirection put there
	source       string      // pieces of its text that came by other means, in case it is run
	disk         *diskFolder // set while the disk may hold more children
}

func newFolder() *node {
	return &node{children: map[string]*node{}, byFoldedName: map[string]*node{}}
}

func (n *node) isFolder() bool   { return n != nil && n.children != nil }
func (n *node) isFile() bool     { return n != nil && n.children == nil }
func (n *node) hasContent() bool { return n != nil && n.content != nil }

// child finds a name in a folder, in any spelling.
func (n *node) child(name string) *node {
	n.loadChild(name)
	if exact := n.children[name]; exact != nil {
		return exact
	}
	return n.byFoldedName[fold(name)]
}

func (n *node) allChildren() map[string]*node {
	n.loadChildren(noLimit)
	return n.children
}

func (n *node) setChild(name string, child *node) {
	child.name = name
	n.children[name] = child
	n.byFoldedName[fold(name)] = child
}

// walk visits n, which is at p, and in name order all that is below wherever visit returns true.
func (n *node) walk(p string, visit func(string, *node) bool) {
	if n == nil || !visit(p, n) || n.isFile() {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(n.allChildren())) {
		n.children[name].walk(strings.TrimSuffix(p, "/")+"/"+name, visit)
	}
}

// locate gives an absolute path the tree's spelling, and finds its node if it has one. Links are followed, the last
// only if follow is set. The result is what this package calls a located path.
func (v *Vault) locate(abs string, follow bool) (string, *node) {
	// names and nodes hold the way down from "/" so far.
	names := []string{""}
	nodes := []*node{v.top}
	todo := strings.Split(abs, "/")
	links := 0
	for len(todo) > 0 {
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
			n = parent.child(name)
		}
		if n != nil && n.link != "" && (follow || len(todo) > 0) && links < maxLinks {
			links++
			target := absolute(n.link, strings.Join(names, "/"))
			todo = append(strings.Split(target, "/"), todo...)
			names, nodes = names[:1], nodes[:1]
			continue
		}
		if n != nil {
			name = n.name
		}
		names = append(names, name)
		nodes = append(nodes, n)
	}
	return "/" + strings.Join(names[1:], "/"), nodes[len(nodes)-1]
}

// put places n at a located path, making folders on the way. It replaces a file but never a folder.
func (v *Vault) put(p string, n *node) {
	if len(p) > maxPath {
		return
	}
	names := strings.Split(p, "/")[1:]
	parent := v.top
	for i, name := range names {
		if !parent.isFolder() || name == "" {
			return
		}
		existing := parent.children[name]
		isLast := i == len(names)-1
		if existing == nil {
			v.indexes = nil
		}
		if isLast && !existing.isFolder() {
			parent.setChild(name, n)
			return
		}
		if existing == nil {
			existing = newFolder()
			parent.setChild(name, existing)
		}
		parent = existing
	}
}

func (v *Vault) delete(p string) {
	v.indexes = nil
	if _, parent := v.locate(path.Dir(p), followLink); parent.isFolder() {
		delete(parent.children, path.Base(p))
		delete(parent.byFoldedName, fold(path.Base(p)))
	}
}
