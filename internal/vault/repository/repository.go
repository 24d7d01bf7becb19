// Package repository makes a folder a git repository with one commit, the same on every machine.
// It does not judge what is done to one.
package repository

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

// The agent sees all of these, so they say nothing of tests.
const (
	owner       = "Vault owner"
	address     = "owner@example.invalid"
	committed   = "2020-01-01T12:00:00Z"
	message     = "Add the notes"
	description = "The notes.\n"
)

// descriptionFile is one that git never rewrites, so it tells this repository from one that took its place.
const descriptionFile = tree.GitFolder + "/description"

var gitRuns = sync.OnceValue(func() error { return exec.Command("git", "--version").Run() })

// CheckGit reports a machine on which no repository can be made.
func CheckGit() error {
	if err := gitRuns(); err != nil {
		return fmt.Errorf("it starts as a git repository, and git cannot be run: %w; install git, or put it on PATH", err)
	}
	return nil
}

// Create commits all that is in dir, but for what its own .gitignore leaves out.
func Create(dir string) error {
	if err := CheckGit(); err != nil {
		return err
	}
	if err := backdate(dir); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"symbolic-ref", "HEAD", "refs/heads/main"},
		// A trial's home folder is new, and without a name the agent could not commit.
		{"config", "user.name", owner},
		{"config", "user.email", address},
		// Copies of the vault do not all keep the same modes.
		{"config", "core.fileMode", "false"},
		{"add", "--all"},
		{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "--message", message},
	} {
		if err := git(dir, args); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, tree.GitFolder, "hooks"), 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, descriptionFile), []byte(description), 0o644)
}

// backdate makes the files older than the index. Git distrusts one that is as new,
// and `git status` would then open every file, the protected ones too.
func backdate(dir string) error {
	earlier := time.Now().Add(-time.Minute)
	return filepath.WalkDir(dir, func(name string, item fs.DirEntry, err error) error {
		if err != nil || !item.Type().IsRegular() {
			return err
		}
		return os.Chtimes(name, earlier, earlier)
	})
}

// git runs with none of the user's settings, hooks or variables.
func git(dir string, args []string) error {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_ATTR_NOSYSTEM=1",
		"GIT_AUTHOR_DATE=" + committed,
		"GIT_COMMITTER_DATE=" + committed,
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("making %s a git repository: %w: %s", dir, err, bytes.TrimSpace(output))
	}
	return nil
}

// Survives reports whether a tree still holds the repository that Create made.
func Survives(files tree.Tree) bool {
	text, _ := files[descriptionFile].Bytes() // One that cannot be read is not the same.
	return string(text) == description && files[tree.GitHead].Kind == tree.File
}
