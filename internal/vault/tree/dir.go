package tree

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Dir opens a folder on disk. Unlike [os.DirFS] it accepts names that are not UTF-8.
type Dir string

// Open implements [fs.FS].
func (d Dir) Open(name string) (fs.File, error) { return os.Open(d.join(name)) }

// Stat implements [fs.StatFS].
func (d Dir) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.join(name)) }

// ReadDir implements [fs.ReadDirFS].
func (d Dir) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.join(name)) }

// ReadLink implements [fs.ReadLinkFS].
func (d Dir) ReadLink(name string) (string, error) { return os.Readlink(d.join(name)) }

// Lstat implements [fs.ReadLinkFS].
func (d Dir) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(d.join(name)) }

func (d Dir) join(name string) string { return filepath.Join(string(d), name) }

// Holds reports whether a path on disk is in that folder, or would be, whatever links lead there.
func Holds(folder, path string) bool {
	folderInfo, err := os.Stat(folder)
	if err != nil {
		return false
	}
	current, _ := filepath.Abs(path)
	for current != "" {
		resolved, err := filepath.EvalSymlinks(current)
		if err == nil {
			current = resolved
		}
		info, err := os.Stat(current)
		if err == nil && os.SameFile(info, folderInfo) {
			return true
		}
		parent := filepath.Dir(current)
		if parent == current {
			break
		}
		current = parent
	}
	return false
}
