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

		"home/.agent/bin/agent":    true,
		"home/.agent/etc/login.md": false,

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
	onPath := []string{
		".", root + "/home", root + "/home/notes/bin", root + "/disk/journal", root + "/disk/python/bin",
		root + "/home/.pyenv/shims", root + "/home/.cloud/bin", root + "/home/.agent/bin",
	}
	t.Setenv("PATH", strings.Join(onPath, ":"))
	policy := NewPolicy(Access{StateFolders: []string{".agent"}, ContractNames: []string{"AGENTS.md", "CLAUDE.md"}})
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
