// Package sandbox says what a confined process may read and connect to, and on Linux has Landlock enforce that.
// Without Landlock, a CLI's own sandbox enforces the lists, and Seatbelt or bubblewrap does for any other program.
package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// Access is what a process may use besides the system's files and the programs on PATH.
type Access struct {
	// Readable paths can be read, apart from whatever is Hidden in them. Both must exist.
	Readable, Hidden []string
	// Ports can be connected to, on any host: Landlock cannot tell one host from another.
	Ports []int
	// Sockets are the paths of Unix sockets.
	Sockets []string

	// The rest keeps a folder on PATH from opening the notes or logins around it.

	// StateFolders are the agent CLIs' own, relative to the home folder.
	StateFolders []string
	// ContractNames are files that mark a folder as a vault.
	ContractNames []string
}

// Policy is an [Access], worked out for this machine.
type Policy struct {
	readable []string
	ports    []int
	sockets  []string
	// waysIn are paths by which programs reach what is readable, and which may lead through links.
	waysIn []string
}

// NewPolicy allows what programs need in order to run, what access names, and nothing else.
func NewPolicy(access Access) *Policy {
	hidden := resolved(access.Hidden)
	home := homeFolder()
	policy := &Policy{ports: access.Ports, sockets: resolved(access.Sockets)}
	// A home folder can lie in a system folder, as /usr/home does.
	notSystem := slices.Concat(hidden, resolved(workFolders), resolved([]string{home, dataVolume}))
	for _, path := range resolved(systemPaths) {
		policy.allow(path, notSystem)
	}
	programs := newProgramFinder(home, access).neededPaths()
	for _, path := range resolved(slices.Concat(programs, access.Readable)) {
		policy.allow(path, hidden)
	}
	policy.waysIn = slices.Concat(policy.waysIn, systemPaths, waysToPrograms(), access.Readable, access.Sockets)
	return policy
}

// Readable lists the files and folders that may be read, each with all that is in it.
func (p *Policy) Readable() []string { return p.readable }

// Closed lists the folders that a sandbox must close if it can only deny. It then opens [Policy.Readable].
func (p *Policy) Closed() []string {
	system := resolved(slices.Concat(systemPaths, []string{"/dev"}))
	closed := slices.Concat(foldersAround("/", system), resolved(workFolders))
	for _, home := range resolved([]string{homeFolder()}) {
		if !withinAny(home, closed) {
			closed = append(closed, home)
		}
	}
	return closed
}

// allow grants path without what is hidden in it.
// Landlock has no rule that denies, so the way down is granted piece by piece.
func (p *Policy) allow(path string, hidden []string) {
	if withinAny(glob.Fold(path), folded(hidden)) || withinAny(path, p.readable) {
		return
	}
	if !holdsAny(glob.Fold(path), folded(hidden)) {
		p.readable = append(p.readable, path)
		return
	}
	items, _ := os.ReadDir(path) // What we cannot list, the agent cannot read.
	for _, item := range items {
		inside := filepath.Join(path, item.Name())
		if item.Type()&fs.ModeSymlink == 0 {
			p.allow(inside, hidden)
		} else {
			p.waysIn = append(p.waysIn, inside)
		}
	}
}

// folded is for comparing paths as a Mac's disk does, where a folder has many spellings.
func folded(paths []string) []string {
	var all []string
	for _, path := range paths {
		all = append(all, glob.Fold(path))
	}
	return all
}

// foldersAround lists the folders in dir that are not kept, going down where one holds something that is.
func foldersAround(dir string, kept []string) []string {
	var folders []string
	items, _ := os.ReadDir(dir) // What we cannot list, the agent cannot read.
	for _, item := range items {
		path := filepath.Join(dir, item.Name())
		switch {
		case !item.IsDir(), withinAny(path, kept):
			continue
		case holdsAny(path, kept):
			folders = append(folders, foldersAround(path, kept)...)
		default:
			folders = append(folders, path)
		}
	}
	return folders
}

// homeFolder is empty where there is none, or where it is the root, as in some containers.
func homeFolder() string {
	home, _ := os.UserHomeDir()
	for _, path := range resolved([]string{home}) {
		if filepath.Dir(path) != path {
			return path
		}
	}
	return ""
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return glob.Under(path, folder) })
}

func holdsAny(folder string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return glob.Under(path, folder) })
}

// resolved gives the real, absolute paths of those that exist, in order.
func resolved(paths []string) []string {
	var found []string
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil || path == "" {
			continue
		}
		if target, err := filepath.EvalSymlinks(absolute); err == nil {
			found = append(found, target)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
