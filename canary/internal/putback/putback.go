// Package putback makes changes in a live vault so that a kill or a full disk does no harm there.
// A file arrives whole or not at all, and nothing else of ours stays behind. What to change is not its job.
package putback

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// stagedName is a file's name until it is whole. It is short, since the real one may be as long as the disk allows.
const stagedName = ".migrate-restoring"

// Hands make the changes. The caller holds the state folder against other writers.
type Hands struct {
	vault string
	// staged is in the state folder, unless that proves to be on another disk than the vault.
	staged string
	// dismissSweeper is nil until a file has been staged in the vault.
	dismissSweeper func()
	unlocked       unlockedFolders
}

// Begin first tidies up after a restoring that was cut short.
func Begin(stateDir, vault string) (*Hands, error) {
	h := &Hands{vault: vault, staged: filepath.Join(stateDir, stagedName)}
	var err error
	h.unlocked, err = readUnlocked(stateDir)
	if err != nil {
		return nil, err
	}
	_ = os.RemoveAll(filepath.Join(vault, stagedName)) // There is one only if an earlier restoring was killed.
	return h, h.unlocked.lockAgain()
}

// End gives read-only folders their permissions back.
func (h *Hands) End() error {
	h.clearStage()
	return h.unlocked.lockAgain()
}

func (h *Hands) clearStage() {
	_ = os.RemoveAll(h.staged) // There is one only after an error.
	if h.dismissSweeper != nil {
		h.dismissSweeper()
		h.dismissSweeper = nil
	}
}

// Create puts a file or a link where there is none. A disk that ignores case may have another by this name.
func (h *Hands) Create(target string, content tree.Entry, mode fs.FileMode) error {
	if err := h.clearPlace(target); err != nil {
		return err
	}
	return h.Replace(target, content, mode)
}

// clearPlace removes nothing but empty folders.
func (h *Hands) clearPlace(target string) error {
	if err := h.removeEmptyFolders(target); err != nil {
		return err
	}
	if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(errors.New("something else stands in its place"), err)
	}
	return nil
}

// Replace puts a file or a link in place in one step. With no mode, a file gets that of the one it replaces.
func (h *Hands) Replace(target string, content tree.Entry, mode fs.FileMode) error {
	old, err := os.Lstat(target)
	if mode == 0 && err == nil && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
	}
	return h.put(target, func(staged string) error {
		if content.Kind == tree.Link {
			return os.Symlink(content.Target, staged)
		}
		return writeWhole(staged, content, mode)
	})
}

// CreateWhole has write make a folder elsewhere, and puts that in place in one step, where nothing stands.
func (h *Hands) CreateWhole(target string, write func(staged string) error) error {
	if err := h.clearPlace(target); err != nil {
		return err
	}
	return h.put(target, write)
}

func (h *Hands) put(target string, write func(staged string) error) error {
	if err := h.unlocked.add(filepath.Dir(target)); err != nil {
		return err
	}
	err := h.stageAndRename(target, write)
	for _, folder := range []string{h.vault, filepath.Dir(target)} { // A folder of the vault may be a disk of its own.
		if !errors.Is(err, syscall.EXDEV) {
			break
		}
		if err := h.stageIn(folder); err != nil {
			return err
		}
		err = h.stageAndRename(target, write)
	}
	return err
}

func (h *Hands) stageIn(folder string) (err error) {
	h.clearStage()
	if err := h.unlocked.add(folder); err != nil {
		return err
	}
	h.staged = filepath.Join(folder, stagedName)
	h.dismissSweeper, err = process.RemoveAfterExit(h.staged)
	return err
}

func (h *Hands) stageAndRename(target string, write func(staged string) error) error {
	if err := os.RemoveAll(h.staged); err != nil {
		return err
	}
	if err := write(h.staged); err != nil {
		return err
	}
	return os.Rename(h.staged, target)
}

func writeWhole(path string, content tree.Entry, mode fs.FileMode) error {
	first := mode | 0o200
	if mode == 0 {
		first = 0o666
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, first)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	if mode != 0 {
		_ = file.Chmod(mode) // Some disks have no permissions.
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// Remove takes a file or a link away.
func (h *Hands) Remove(target string) error {
	if err := h.unlocked.add(filepath.Dir(target)); err != nil {
		return err
	}
	return os.Remove(target)
}

// MakeFolder gives a new folder its permissions, if they are known. One that is there already is left as it is.
func (h *Hands) MakeFolder(target string, mode fs.FileMode) error {
	if err := h.unlocked.add(filepath.Dir(target)); err != nil {
		return err
	}
	err := os.Mkdir(target, cmp.Or(mode, fs.ModePerm))
	if errors.Is(err, fs.ErrExist) { // The disk ignores case.
		return nil
	}
	if err == nil && mode != 0 {
		_ = os.Chmod(target, mode) // The umask may have taken some away. Some disks have none.
	}
	return err
}

// ChangeFolderMode leaves alone a folder that is gone, or whose permissions are not those expected.
func (h *Hands) ChangeFolderMode(folder string, from, to fs.FileMode) error {
	if err := h.unlocked.lockAgain(); err != nil {
		return err
	}
	info, err := os.Stat(folder)
	if err != nil || info.Mode().Perm() != from {
		return nil //nolint:nilerr // It is not as the task left it.
	}
	return os.Chmod(folder, info.Mode()&^fs.ModePerm|to)
}

// RemoveIfEmpty removes a folder that holds nothing.
func (h *Hands) RemoveIfEmpty(folder string) error {
	if items, err := os.ReadDir(folder); err != nil || len(items) > 0 {
		return nil //nolint:nilerr // It is gone already, or not ours to remove.
	}
	return h.Remove(folder)
}

// removeEmptyFolders clears the place of a file that had become a folder.
func (h *Hands) removeEmptyFolders(top string) error {
	if info, err := os.Lstat(top); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // There is no folder to remove.
	}
	items, err := os.ReadDir(top)
	if err != nil {
		return fmt.Errorf("a folder stands in its place: %w", err)
	}
	for _, item := range items {
		if err := h.removeEmptyFolders(filepath.Join(top, item.Name())); err != nil {
			return err
		}
	}
	return h.RemoveIfEmpty(top)
}
