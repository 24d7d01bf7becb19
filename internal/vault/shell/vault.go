package shell

import (
	"path"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/wikilink"
)

// Vault is the file tree that lines are read against. It follows their effects, so later lines see
// the files and links that earlier ones made, moved or removed. It is not safe for concurrent use.
type Vault struct {
	root             string
	top              *node // "/", so that a detour through /tmp is followed too
	fileCount        int
	env              map[string]string     // the variables whose values are known
	requiredCommands map[string][]*command // a cache for Effect.Runs
	shell            dialect
	gaveUp           bool
	blindWrites      map[string]bool // nil unless they are kept
	keepsText        bool            // for Effect.Text
	lineReach        *Reach          // nil unless it is kept
	// isLive means that the vault is the one on disk, at the time of the call.
	isLive bool
	// indexes holds the link index of a vault, by its root, until a file comes or goes.
	indexes map[string]*wikilink.Index
	// ReadScript, if it is set, gives the text that a file had before the first line.
	ReadScript func(name string) string
}

// NewVault starts from vault-relative files and symbolic links (path to target as stored).
// A name that ends in a slash is a folder, which is how an empty one is made known.
func NewVault(root string, files []string, links map[string]string) *Vault {
	v := &Vault{
		root:             strings.Repeat(unnamedFolder, unnamedDepth),
		top:              newFolder(),
		fileCount:        len(files),
		requiredCommands: map[string][]*command{},
	}
	if root != "" {
		v.root = path.Clean(absolute(root, "/"))
	}
	v.put(v.root, newFolder())
	// macOS has two spellings for its temporary folders.
	for _, dir := range []string{"/tmp", "/var"} {
		if glob.Under(v.root, dir) {
			v.put("/private"+dir, &node{link: dir})
		} else if glob.Under(v.root, "/private"+dir) {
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

// KeepText makes the vault keep what each write puts in its file. A vault from OpenVault always does.
func (v *Vault) KeepText() { v.keepsText = true }

// Resolve turns a path from a tool call (relative to dir, or absolute; either kind of slash)
// into the form of Effect.Path, following links.
func (v *Vault) Resolve(name, dir string) string {
	p, _ := v.locate(absolute(name, absolute(dir, v.root)), followLink)
	return v.relative(p)
}

// Add records a file made by other means, such as an edit tool, with any text that is known to have gone into it.
func (v *Vault) Add(name, text string) {
	p, n := v.locate(absolute(name, v.root), followLink)
	v.put(p, &node{source: withSource(p, n, text)})
}

// HasFile reports whether a path from a tool call names a file.
func (v *Vault) HasFile(name, dir string) bool {
	_, n := v.locate(absolute(name, absolute(dir, v.root)), followLink)
	return n.isFile()
}

// holds reports whether a located path is in the vault.
func (v *Vault) holds(p string) bool { return glob.Under(p, v.root) }

// isDevice reports whether a located path is one such as /dev/null. A vault under /dev/shm holds real files.
func (v *Vault) isDevice(p string) bool { return glob.Under(p, "/dev") && !v.holds(p) }

// relative turns a located path into the form of Effect.Path.
func (v *Vault) relative(p string) string {
	switch {
	case p == v.root:
		return "."
	case v.holds(p):
		return strings.TrimPrefix(p[len(v.root):], "/")
	case strings.HasPrefix(p, unnamedFolder):
		up := strings.Count(v.root, unnamedFolder) - strings.Count(p, unnamedFolder)
		return path.Clean(strings.Repeat("../", max(up, 1)) + strings.ReplaceAll(p, unnamedFolder, ""))
	case p != "" && hasDrive(p[1:]):
		return p[1:]
	}
	return p
}
