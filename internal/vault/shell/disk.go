package shell

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/unicode/norm"
)

const (
	// A folder with more names than this is asked about one name at a time, until a line lists it.
	smallFolder = 128
	noLimit     = -1
	// assumedFileCount sets how much work a line may take in a vault whose files were not counted.
	assumedFileCount = 100_000
)

// A diskFolder is a folder on disk that may hold more than its node shows.
type diskFolder struct {
	dir     string
	inVault bool
	sampled bool // its first smallFolder names have been loaded
}

// OpenVault is the tree on disk under root, which is absolute and holds no link. It looks only where a line
// leads, opens no file but Obsidian's settings, and lists no folder outside the vault.
// env holds the variables whose values are known.
func OpenVault(root string, env map[string]string) *Vault {
	v := &Vault{
		root:             absolute(root, "/"),
		top:              newFolder(),
		fileCount:        assumedFileCount,
		env:              env,
		requiredCommands: map[string][]*command{},
		blindWrites:      map[string]bool{},
		keepsText:        true,
		isLive:           true,
	}
	v.put("/dev", newFolder())
	v.put(v.root, newFolder())
	for dir := root; ; dir = filepath.Dir(dir) {
		_, n := v.locate(absolute(dir, "/"), keepLink)
		n.disk = &diskFolder{dir: dir, inVault: dir == root}
		if filepath.Dir(dir) == dir {
			return v
		}
	}
}

// loadChild looks on disk for a name that the folder does not show yet.
func (n *node) loadChild(name string) {
	if n.disk != nil && !n.disk.sampled {
		n.disk.sampled = true
		n.loadChildren(smallFolder)
	}
	if n.disk == nil || n.byFoldedName[fold(name)] != nil {
		return
	}
	for _, spelling := range []string{name, norm.NFD.String(name)} {
		if info, err := os.Lstat(filepath.Join(n.disk.dir, spelling)); err == nil {
			n.addFromDisk(spelling, info.Mode())
		}
	}
}

// loadChildren lists up to limit names of a folder in the vault.
func (n *node) loadChildren(limit int) {
	if n.disk == nil || !n.disk.inVault {
		return
	}
	folder, err := os.Open(n.disk.dir)
	if err != nil {
		return // The line could not list it either.
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(limit)
	for _, entry := range entries {
		n.addFromDisk(entry.Name(), entry.Type())
	}
	if len(entries) != limit {
		n.disk = nil // there are no more
	}
}

func (n *node) addFromDisk(name string, mode fs.FileMode) {
	if n.children[name] != nil {
		return
	}
	child := &node{}
	if mode.IsDir() {
		child = newFolder()
		child.disk = &diskFolder{dir: filepath.Join(n.disk.dir, name), inVault: n.disk.inVault}
	} else if mode&fs.ModeSymlink != 0 {
		child.link, _ = os.Readlink(filepath.Join(n.disk.dir, name))
	}
	n.setChild(name, child)
}
