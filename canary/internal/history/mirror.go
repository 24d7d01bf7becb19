package history

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Mirror makes one repository like another, copying only the files that differ. To repeat it finishes the job.
// Both paths are those of the .git folder itself.
func Mirror(from, to string) error { return mirror(from, to, mirrorEntry) }

func mirror(from, to string, copyEntry func(from, to string, info fs.FileInfo) error) error {
	original := identify(from)
	isWanted := map[string]bool{}
	copyBelow := func(folder string) error {
		return walk(filepath.Join(from, folder), func(name string, info fs.FileInfo) error {
			name = filepath.Join(folder, name)
			switch {
			case folder == "." && name == objectsFolder && info.IsDir():
				return fs.SkipDir
			case strings.HasSuffix(name, ".lock"): // A lock that came back would keep git from working.
				return nil
			}
			isWanted[name] = true
			return copyEntry(filepath.Join(from, name), filepath.Join(to, name), info)
		})
	}
	// The objects come last, so that a commit which is made meanwhile leaves no branch without its own.
	if err := errors.Join(copyBelow("."), copyBelow(objectsFolder)); err != nil {
		return err
	}
	if !original.Exists || identify(from) != original { // It went meanwhile, which is when all of the copy is needed.
		return nil
	}
	return walk(to, func(name string, _ fs.FileInfo) error {
		if isWanted[name] {
			return nil
		}
		return os.RemoveAll(filepath.Join(to, name))
	})
}

func mirrorEntry(from, to string, info fs.FileInfo) error {
	copied, err := os.Lstat(to)
	if err == nil && isSame(info, copied) {
		return nil
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return os.Mkdir(to, info.Mode().Perm()|0o700)
	case info.Mode().IsRegular():
		return copyFile(from, to, info)
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	return nil // It is a socket, such as that of git's file watcher.
}

func isSame(original, copied fs.FileInfo) bool {
	if original.IsDir() {
		return copied.IsDir()
	}
	return original.Mode() == copied.Mode() && original.Size() == copied.Size() &&
		original.ModTime().Equal(copied.ModTime())
}

// copyFile sets the time last, so that a copy which was cut short does not pass for the original.
func copyFile(from, to string, info fs.FileInfo) error {
	source, err := os.Open(from)
	if isOutOfReach(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	_ = target.Chmod(info.Mode().Perm()) // Some disks have no permissions.
	if err := errors.Join(err, target.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
