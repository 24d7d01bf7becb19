package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/internal/vault/glob"
)

// systemPaths are where a system keeps programs, libraries and their settings. A machine has only some of them.
var systemPaths = []string{
	"/bin", "/sbin", "/usr", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/proc", "/sys",
	// These are often links that lead out of /etc.
	"/etc/resolv.conf", "/etc/hosts", "/etc/localtime", "/etc/ssl/certs", "/etc/ssl/ca-bundle.pem",
	// Package managers with a store of their own.
	"/nix/store", "/gnu/store", "/snap", "/opt/homebrew", "/opt/local", "/home/linuxbrew/.linuxbrew",
	// macOS.
	"/System", "/Library", "/Applications", "/private/var/db", "/private/var/select",
}

// workFolders lie among the system's, but hold people's files.
var workFolders = []string{"/usr/src", "/usr/home", "/usr/local/src", "/usr/local/var/www", "/opt/homebrew/var/www"}

// dataVolume is a second way to every file of a Mac's users.
const dataVolume = "/System/Volumes/Data"

// versionManagers keep all that their programs need in one folder of the home folder, which holds nothing else.
var versionManagers = []string{
	".pyenv", ".rbenv", ".nodenv", ".asdf", ".volta", ".bun", ".deno", ".proto", ".local/share/mise",
}

// installedParts are what programs in a bin folder need beside it.
var installedParts = []string{
	"bin", "lib", "lib64", "libexec", "share", "include", "etc", "ssl", "conf", "pyvenv.cfg",
	// A version manager that is installed elsewhere keeps the real programs in these.
	"versions", "version", "installs", "plugins",
}

// sharedFolders are in the home folder, and hold logins or documents as well as programs.
var sharedFolders = []string{".", ".local", ".local/share", ".config", ".cargo"}

// IsSystem reports whether a file came with the system, and not from its user.
func IsSystem(path string) bool {
	found := resolved([]string{path})
	usersOwn := resolved(slices.Concat(workFolders, []string{"/usr/local", homeFolder()}))
	return len(found) == 1 && withinAny(found[0], resolved(systemPaths)) && !withinAny(found[0], usersOwn)
}

// programFinder works out what the programs on PATH need, without taking in anyone's notes or logins.
type programFinder struct {
	home string
	// sharedFolders are relative to home.
	sharedFolders []string
	// vaultSigns are the names of files and folders that mark a vault.
	vaultSigns []string
}

func newProgramFinder(home string, access Access) programFinder {
	return programFinder{
		home:          home,
		sharedFolders: slices.Concat(sharedFolders, access.StateFolders),
		vaultSigns:    slices.Concat([]string{".obsidian"}, access.ContractNames),
	}
}

// neededPaths lists what the programs on PATH need in order to run.
func (f programFinder) neededPaths() []string {
	var paths []string
	for _, dir := range resolved(programFolders()) {
		paths = append(paths, f.installation(dir)...)
		for _, target := range linkedPrograms(dir) {
			paths = append(paths, target)
			if folder := filepath.Dir(target); isProgramFolder(folder) {
				paths = append(paths, f.installation(folder)...)
			}
		}
	}
	return paths
}

// programFolders leaves out a relative entry of PATH, such as ".", which means another folder to the agent than to us.
func programFolders() []string {
	isRelative := func(dir string) bool { return !filepath.IsAbs(dir) }
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), isRelative)
}

// waysToPrograms lists the folders on PATH as they are spelt there, and the programs in those outside the system's.
func waysToPrograms() []string {
	ways := programFolders()
	for _, dir := range programFolders() {
		if !IsSystem(dir) {
			ways = append(ways, programsIn(dir)...)
		}
	}
	return ways
}

// linkedPrograms follows the links in a folder of programs that lead to a file outside the system's folders.
func linkedPrograms(dir string) []string {
	var targets []string
	system := resolved(systemPaths)
	items, _ := os.ReadDir(dir) // What we cannot list, the agent cannot run.
	for _, item := range items {
		if item.Type()&fs.ModeSymlink == 0 {
			continue
		}
		target, err := filepath.EvalSymlinks(filepath.Join(dir, item.Name()))
		if err == nil && !withinAny(target, system) && isProgram(target) {
			targets = append(targets, target)
		}
	}
	return targets
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func isProgramFolder(dir string) bool {
	namedForPrograms := slices.Contains([]string{"bin", "sbin", "shims"}, filepath.Base(dir))
	return namedForPrograms || strings.Contains(dir, "/node_modules/")
}

// installation gives what the programs in a folder need beside them.
func (f programFinder) installation(dir string) []string {
	if before, _, inPackage := strings.Cut(dir+"/", "/node_modules/"); inPackage {
		return []string{before + "/node_modules"}
	}
	parent := filepath.Dir(dir)
	fromHome, _ := filepath.Rel(f.home, parent)
	switch {
	case f.mayHoldNotes(dir):
		return programsIn(dir)
	case !isProgramFolder(dir), slices.Contains(f.sharedFolders, fromHome):
		return []string{dir, filepath.Join(parent, "lib")}
	case slices.Contains(versionManagers, fromHome):
		return []string{parent}
	case f.mayHoldNotes(parent):
		return []string{dir, filepath.Join(parent, "lib")}
	}
	parts := []string{dir}
	for _, part := range installedParts {
		parts = append(parts, filepath.Join(parent, part))
	}
	return parts
}

// mayHoldNotes reports whether a folder is a home folder or a vault, or holds the home folder.
func (f programFinder) mayHoldNotes(dir string) bool {
	if dir == "/" || f.home != "" && glob.Under(f.home, dir) {
		return true
	}
	return slices.ContainsFunc(f.vaultSigns, func(sign string) bool {
		_, err := os.Lstat(filepath.Join(dir, sign))
		return err == nil
	})
}

func programsIn(dir string) []string {
	var programs []string
	items, _ := os.ReadDir(dir) // What we cannot list, the agent cannot run.
	for _, item := range items {
		if path := filepath.Join(dir, item.Name()); isProgram(path) {
			programs = append(programs, path)
		}
	}
	return programs
}
