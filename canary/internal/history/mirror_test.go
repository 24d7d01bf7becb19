package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

// mirrored gives a repository and an up-to-date copy of it.
func mirrored(t *testing.T) (from, to string) {
	from, to = filepath.Join(t.TempDir(), ".git"), filepath.Join(t.TempDir(), ".git")
	files := fstest.MapFS{"HEAD": {}, "objects/aa/first": {}, "refs/heads/main": {Data: []byte("first")}}
	if err := errors.Join(os.CopyFS(from, files), Mirror(from, to)); err != nil {
		t.Fatal(err)
	}
	return from, to
}

// mirrorWhile mirrors a repository, and lets something else happen once the named entry is copied.
func mirrorWhile(t *testing.T, from, to, name string, happen func() error) {
	err := mirror(from, to, func(source, target string, info fs.FileInfo) error {
		err := mirrorEntry(source, target, info)
		if filepath.Base(source) == name {
			return errors.Join(err, happen())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheCopySurvivesADeletionWhileItIsMade(t *testing.T) {
	from, to := mirrored(t)
	mirrorWhile(t, from, to, "HEAD", func() error { return os.RemoveAll(from) })
	if _, err := os.Stat(filepath.Join(to, "objects/aa/first")); err != nil {
		t.Error(err)
	}
}

func TestACommitWhileTheCopyIsMadeLeavesNoBranchWithoutItsObjects(t *testing.T) {
	for _, moment := range []string{"HEAD", "first"} {
		from, to := mirrored(t)
		mirrorWhile(t, from, to, moment, func() error {
			return errors.Join(
				os.WriteFile(filepath.Join(from, "objects/aa/second"), nil, 0o600),
				os.WriteFile(filepath.Join(from, "refs/heads/main"), []byte("second"), 0o600),
			)
		})
		branch, readErr := os.ReadFile(filepath.Join(to, "refs/heads/main"))
		_, err := os.Stat(filepath.Join(to, "objects/aa", string(branch)))
		if err := errors.Join(readErr, err); err != nil {
			t.Errorf("with a commit after %s: %v", moment, err)
		}
	}
}
