//go:build unix

package codex_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestPipeDoesNotHang(t *testing.T) {
	for up := range 6 {
		replay, path, _ := copied(t, "main")
		for range up {
			path = filepath.Dir(path)
		}
		must(t, os.RemoveAll(path))
		must(t, syscall.Mkfifo(path, 0o600))
		if _, reply := read(t, replay); len(reply.Gaps) != 1 {
			t.Errorf("a pipe at %s left gaps %q", path, reply.Gaps)
		}
	}
}
