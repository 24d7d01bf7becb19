package shell

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// A folder with more names than this is asked about one name at a time, until a line lists it.
	smallFolder = 128
	// assumedSize sets how much work a line may take in a vault whose files were not counted.
	assumedSize = 100_000
)

// OpenVault is the tree on disk under root, which is absolute and holds no link. It looks only where a line
// leads, opens no file, and lists no folder outside the vault. env holds the variables whose values are known.
func OpenVault(root string, env map[string]string) *Vault {
	v := &Vault{root: absolute(root, "/"), top: newFolder(), size: assumedSize, required: map[string][]*command{}, env: env, blindWrites: map[string]bool{}}
	v.put("/dev", newFolder())
	v.put(v.root, newFolder())
	for dir, above := root, ""; dir != above; dir, above = filepath.Dir(dir), dir {
		_, n := v.locate(absolute(dir, "/"), false)
		n.unread = &unread{dir: dir, inVault: dir == root}
	}
	return v
}

// GaveUp reports whether some line did not parse, or took too much work to follow.
func (v *Vault) GaveUp() bool { return v.gaveUp }

// BlindWrites lists the folders in which some line wrote a file whose name could not be worked out, as in daily/$(date +%F).md.
func (v *Vault) BlindWrites() []string { return slices.Sorted(maps.Keys(v.blindWrites)) }

func (f frame) noteBlindWrite(word string) {
	start, _, blind := strings.Cut(word, unknown)
	if folder, _ := path.Split(start); blind && folder != "" && f.blindWrites != nil {
		if p, _ := f.find(folder, true); p != "" {
			f.blindWrites[f.relative(p)] = true
		}
	}
}

// unread is a folder on disk that may hold more than its node shows.
type unread struct {
	dir              string
	inVault, sampled bool
}

// kid finds a name in a folder, in any spelling.
func (n *node) kid(name string) *node {
	if u := n.unread; u != nil && !u.sampled {
		u.sampled = true
		n.list(smallFolder)
	}
	if n.unread != nil && n.folded[fold(name)] == nil {
		for _, spelling := range []string{name, norm.NFD.String(name)} {
			if info, err := os.Lstat(filepath.Join(n.unread.dir, spelling)); err == nil {
				n.adopt(spelling, info.Mode())
			}
		}
	}
	if exact := n.kids[name]; exact != nil {
		return exact
	}
	return n.folded[fold(name)]
}

// all gives everything in a folder.
func (n *node) all() map[string]*node {
	n.list(-1)
	return n.kids
}

func (n *node) list(most int) {
	if n.unread == nil || !n.unread.inVault {
		return
	}
	folder, err := os.Open(n.unread.dir)
	if err != nil {
		return // The line could not list it either.
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(most)
	for _, entry := range entries {
		n.adopt(entry.Name(), entry.Type())
	}
	if len(entries) != most {
		n.unread = nil
	}
}

func (n *node) adopt(name string, mode fs.FileMode) {
	if n.kids[name] != nil {
		return
	}
	kid := &node{}
	if mode.IsDir() {
		kid = newFolder()
		kid.unread = &unread{dir: filepath.Join(n.unread.dir, name), inVault: n.unread.inVault}
	} else if mode&fs.ModeSymlink != 0 {
		kid.link, _ = os.Readlink(filepath.Join(n.unread.dir, name))
	}
	kid.name = name
	n.kids[name], n.folded[fold(name)] = kid, kid
}
