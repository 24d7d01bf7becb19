package putback

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAVaultOnAnotherDiskIsLeftWithNothingOfOurs(t *testing.T) {
	vault, err := os.MkdirTemp("/dev/shm", "vault") //nolint:usetesting // It has to be on another disk.
	if err != nil {
		t.Skip("there is no second disk")
	}
	defer os.RemoveAll(vault)
	hands, err := Begin(t.TempDir(), vault)
	check(t, err)
	note := filepath.Join(vault, "note.md")
	check(t, hands.Create(note, tree.Text("Whole\n"), 0o600))
	if hands.Replace(note, tree.FileIn(vault, "missing"), 0) == nil {
		t.Error("a copy that is gone was put back")
	}
	check(t, hands.End())

	items, err := os.ReadDir(vault)
	check(t, err)
	text, err := os.ReadFile(note)
	check(t, err)
	if len(items) != 1 || string(text) != "Whole\n" {
		t.Errorf("the vault holds %v, and the note %q", items, text)
	}
}

func TestAFolderThatAKillLeftUnlockedIsLockedAgain(t *testing.T) {
	state, vault := t.TempDir(), t.TempDir()
	folder := filepath.Join(vault, "archive")
	check(t, os.Mkdir(folder, 0o555))
	defer tree.Unlock(vault)
	killed, err := Begin(state, vault)
	check(t, err)
	check(t, killed.Create(filepath.Join(folder, "note.md"), tree.Text("Whole\n"), 0))

	_, err = Begin(state, vault)
	check(t, err)
	info, err := os.Stat(folder)
	check(t, err)
	if info.Mode().Perm() != 0o555 {
		t.Errorf("the folder has the mode %v", info.Mode())
	}
}
