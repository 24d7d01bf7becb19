package adapter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"golang.org/x/mod/semver"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// findProgram looks the harness's program up, and asks its version. No version is refused by its number.
func (w *Workspace) findProgram() error {
	info := w.info
	found, err := exec.LookPath(info.Program)
	if err != nil {
		return fmt.Errorf("the %s harness needs the program %q, which is not on PATH; to install it: %s",
			info.Name, info.Program, info.Install)
	}
	w.program, err = filepath.Abs(found)
	if err != nil {
		return err
	}
	if info.Tested == "" {
		return nil
	}
	w.Version, err = w.askVersion()
	return err
}

// Program is the path of the harness's program.
func (w *Workspace) Program() string { return w.program }

// IsOlderThanTested reports whether the CLI is older than any version that migrate is tested with.
func (w *Workspace) IsOlderThanTested() bool {
	return semver.Compare("v"+w.Version, "v"+w.info.Oldest) < 0
}

// UpdateCommand is the command that updates the CLI. A second copy from npm might not come first on PATH.
func (w *Workspace) UpdateCommand() string {
	file, _ := filepath.EvalSymlinks(w.program) // Without it, the usual command is the best guess.
	brewed := regexp.MustCompile(`/(?:Cellar|Caskroom)/([\w@.+-]+)/`).FindStringSubmatch(file)
	if brewed != nil {
		return "brew upgrade " + brewed[1]
	}
	return w.info.Install
}

// askVersion starts the program in the very conditions of a trial, so that it fails now if it would fail then.
func (w *Workspace) askVersion() (string, error) {
	dirs, err := w.newTrialDirs()
	if err != nil {
		return "", err
	}
	defer func() { _ = tree.Remove(dirs.root) }()
	if err := (tree.Tree{}).Write(dirs.vault); err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	spec := w.confinedSpec(dirs, nil)
	spec.Path = w.program
	spec.Args = []string{"--version"}
	spec.Stdout = &stdout
	spec.Stderr = &stderr
	spec.Timeout = time.Minute
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // Ctrl-C would not reach its session.
	defer stop()
	result, err := process.Run(ctx, spec)
	reinstall := "To install it again: " + w.info.Install
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("interrupted before any trial began: %w", ctx.Err())
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%s needs a program that is not there.\n%s", w.program, reinstall)
	case err != nil:
		return "", fmt.Errorf("starting %s: %w", w.program, err)
	case result.TimedOut:
		return "", fmt.Errorf("`%s --version` gave no answer in a minute.\n%s", w.program, reinstall)
	}
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(stdout.String())
	if result.ExitCode != 0 || version == "" {
		return "", fmt.Errorf("`%s --version` gave no version (status %d): %.500s\n%s",
			w.program, result.ExitCode, bytes.TrimSpace(stderr.Bytes()), reinstall)
	}
	return version, nil
}

// runAsUser starts the CLI away from the vault, so that it loads nothing of the fixture's.
func (w *Workspace) runAsUser(dirs trialDirs, launch Launch) (Output, error) {
	w.asUser.Lock()
	defer w.asUser.Unlock()
	home, err := os.UserHomeDir()
	if err != nil {
		return Output{}, err
	}
	trialEnv := w.environment(dirs.home, w.harnessVariables())
	var stdout, stderr bytes.Buffer
	// Not even the end of migrate may cut a refresh short, or the user's login could be lost with it.
	result, err := process.Run(context.Background(), process.Spec{
		Path:      w.program,
		Args:      launch.Args,
		Dir:       dirs.root,
		Territory: dirs.root,
		Env:       slices.Concat(trialEnv, []string{"HOME=" + home}, launch.Env),
		Timeout:   time.Minute,
		Stdin:     launch.Stdin,
		Stdout:    &stdout,
		Stderr:    &stderr,
	})
	return Output{Stdout: &stdout, Stderr: &stderr, ExitCode: result.ExitCode, TimedOut: result.TimedOut}, err
}
