package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
)

func TestReplaceIsWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, strings.Repeat("n", 255))
	if err := Replace(path, strings.NewReader("old")); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("a new file has mode %v", info.Mode())
	}
	if err := os.Chmod(path, 0o640); err != nil {
		t.Fatal(err)
	}
	err := Replace(path, iotest.ErrReader(syscall.ENOSPC))
	if kept, _ := os.ReadFile(path); !errors.Is(err, syscall.ENOSPC) || string(kept) != "old" {
		t.Errorf("after %v the file holds %q", err, kept)
	}
	if err := Replace(path, strings.NewReader("new")); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	items, _ := os.ReadDir(dir)
	if string(written) != "new" || info.Mode().Perm() != 0o640 || len(items) != 1 {
		t.Errorf("got %q with mode %v, among %d files", written, info.Mode(), len(items))
	}
}
