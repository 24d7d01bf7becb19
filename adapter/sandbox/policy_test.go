//go:build unix

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFolderOnPATHOpensItsProgramsAndNoNotes(t *testing.T) {
	root := resolved([]string{t.TempDir()})[0]
	readable := map[string]bool{
		"disk/vault/diary.md": false,
		"home/diary.md":       false,

		"home/notes/bin/tidy":     true,
		"home/notes/lib/tidy.py":  true,
		"home/notes/CLAUDE.md":    false,
		"home/notes/share/day.md": false,

		"disk/journal/tool":      true,
		"disk/journal/AGENTS.md": false,

		"disk/python/bin/python":   true,
		"disk/python/share/data":   true,
		"disk/python/ideas/one.md": false,

		"home/.cloud/bin/deploy": true,
		"home/.cloud/login.md":   false,

		"home/.pyenv/shims/python":   true,
		"home/.pyenv/versions/3/lib": true,
	}
	for name := range readable {
		mode := os.FileMode(0o755)
		if filepath.Ext(name) == ".md" {
			mode = 0o644
		}
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, mode)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(root+"/disk/vault", root+"/disk/python/bin/vault"); err != nil {
		t.Fatal(err)
	}
	t.Chdir(root + "/disk/vault")
	t.Setenv("HOME", root+"/home")
	t.Setenv("PATH", strings.ReplaceAll(".:@/home:@/home/notes/bin:@/disk/journal:@/disk/python/bin:@/home/.pyenv/shims:@/home/.cloud/bin", "@", root))
	policy := NewPolicy(Access{})
	for name, want := range readable {
		path := filepath.Join(root, name)
		if got := withinAny(path, policy.Readable()); got != want {
			t.Errorf("%s is readable: %t", name, got)
		}
		if !withinAny(path, policy.Closed()) {
			t.Errorf("%s lies in no closed folder", name)
		}
	}
}
