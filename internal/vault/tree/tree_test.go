package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

func read(t *testing.T, source fs.FS) Tree {
	t.Helper()
	files, err := Read(source)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func writes(t *testing.T, before, after Tree) (paths []string) {
	t.Helper()
	changes, err := Diff(before, after)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		if change.IsWrite() {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

func TestDiff(t *testing.T) {
	before := read(t, fstest.MapFS{
		"same": file("x"), "bytes": file("a"), "gone": file(""), "linked": file("x"), "turned": link("same"),
		"folder": file(""), "pipe": file(""), "caf\u00e9": file("x"), "mode": file("x"),
	})
	after := read(t, fstest.MapFS{
		"same": file("x"), "bytes": file("A"), "linked": link("same"), "turned": link("bytes"),
		"folder/new": file(""), "pipe": {Mode: fs.ModeNamedPipe}, "cafe\u0301": file("x"),
		"mode":        {Data: []byte("x"), Mode: 0o755},
		"empty":       {Mode: fs.ModeDir},
		"a/.DS_Store": file(""), "__pycache__/a.pyc": file(""), "__pycache__/a.md": file(""),
		".obsidian/workspace.json": file(""), ".obsidian/app.json": file(""),
	})
	want := []string{
		".obsidian/app.json", "__pycache__/a.md", "bytes", "folder", "folder/new", "gone", "linked", "pipe", "turned",
	}
	if got := writes(t, before, after); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTwoSpellingsOfANameHideNeither(t *testing.T) {
	before := read(t, fstest.MapFS{"caf\u00e9": file("x")})
	after := read(t, fstest.MapFS{"caf\u00e9": file("x"), "cafe\u0301": file("y")})
	if got := writes(t, before, after); !slices.Equal(got, []string{"cafe\u0301"}) {
		t.Errorf("got %q", got)
	}
}

func TestSameAndExtendsAroundABlockEdge(t *testing.T) {
	for _, size := range []int{1, blockSize - 1, blockSize, blockSize + 1, 2 * blockSize} {
		text := strings.Repeat("x", size)
		for _, c := range []struct {
			after         string
			same, extends bool
		}{
			{after: text, same: true, extends: true},
			{after: text + "y", extends: true},
			{after: text[1:]},
			{after: text[1:] + "y"},
		} {
			same, _ := Same(Text(text), Text(c.after))
			extends, _ := Extends(Text(text), Text(c.after))
			if same != c.same || extends != c.extends {
				t.Errorf("%d bytes against %d: same %v, extends %v", size, len(c.after), same, extends)
			}
		}
	}
}

func TestAFileThatCannotBeReadIsAnError(t *testing.T) {
	folder := fstest.MapFS{"a": file("x")}
	after := read(t, folder)
	delete(folder, "a")
	if _, err := Diff(Tree{"a": Text("x")}, after); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	if _, err := Text(strings.Repeat("x", MaxText+1)).Bytes(); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestHashFollowsNamesAndBytesAlone(t *testing.T) {
	hash := func(files Tree) string {
		sum, err := files.Hash()
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	plain := hash(Tree{"a": Text("x")})
	littered := hash(Tree{"a": Text("x"), "Thumbs.db": Text("")})
	renamed := hash(Tree{"b": Text("x")})
	edited := hash(Tree{"a": Text("y")})
	if plain != littered || plain == renamed || plain == edited {
		t.Error("only litter may leave the hash as it is")
	}
}

func TestWriteCopyAndRemove(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	files := read(t, fstest.MapFS{"tools/lint": file("#!/bin/sh\n"), "a/b.md": file("x"), "l": link("a")})
	first, second := filepath.Join(t.TempDir(), "first"), filepath.Join(t.TempDir(), "second")
	if err := errors.Join(files.Write(first), Copy(first, second)); err != nil {
		t.Fatal(err)
	}
	if got := writes(t, files, read(t, Dir(second))); len(got) > 0 {
		t.Errorf("the copy differs at %q", got)
	}
	if info, err := os.Stat(filepath.Join(second, "tools/lint")); err != nil || info.Mode()&0o100 == 0 {
		t.Errorf("the script is not executable: %v", err)
	}
	if err := errors.Join(os.Chmod(filepath.Join(second, "a"), 0), Remove(second)); err != nil {
		t.Error(err)
	}
}
