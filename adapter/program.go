package adapter

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"golang.org/x/mod/semver"

	"github.com/vaultgate/migrate/internal/process"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// findProgram looks the harness's program up, and refuses a version that is too old.
func (b *Bench) findProgram() error {
	info := b.info
	found, err := exec.LookPath(info.Program)
	if err != nil {
		return fmt.Errorf("the %s harness needs the program %q, which is not on PATH; to install it: %s",
			info.Name, info.Program, info.Install)
	}
	b.program, err = filepath.Abs(found)
	if err != nil {
		return err
	}
	if info.Tested == "" {
		return nil
	}
	b.Version, err = b.askVersion()
	if err != nil {
		return err
	}
	if semver.Compare("v"+b.Version, "v"+info.Oldest) < 0 {
		return fmt.Errorf("%s %s is too old: migrate needs %s or later, and is tested with %s; to install it: %s",
			info.Program, b.Version, info.Oldest, info.Tested, info.Install)
	}
	return nil
}

// askVersion starts the program in the very conditions of a trial, so that it fails now if it would fail then.
func (b *Bench) askVersion() (string, error) {
	dirs, err := b.newTrialDirs()
	if err != nil {
		return "", err
	}
	defer func() { _ = tree.Remove(dirs.root) }()
	if err := (tree.Tree{}).Write(dirs.vault); err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	spec := b.confinedSpec(dirs, nil)
	spec.Path = b.program
	spec.Args = []string{"--version"}
	spec.Stdout = &stdout
	spec.Stderr = &stderr
	spec.Timeout = time.Minute
	result, err := process.Run(context.Background(), spec)
	if err != nil {
		return "", fmt.Errorf("starting %s: %w", b.program, err)
	}
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(stdout.String())
	if result.ExitCode != 0 || version == "" {
		return "", fmt.Errorf("`%s --version` gave no version (status %d): %s\nto install it: %s",
			b.program, result.ExitCode, bytes.TrimSpace(stderr.Bytes()), b.info.Install)
	}
	return version, nil
}

// runAsUser starts the CLI away from the vault, so that it loads nothing of the fixture's.
func (b *Bench) runAsUser(dirs trialDirs, launch Launch) (Output, error) {
	b.asUser.Lock()
	defer b.asUser.Unlock()
	home, err := os.UserHomeDir()
	if err != nil {
		return Output{}, err
	}
	trialEnv := b.environment(dirs.home, harnessVariables(b.info))
	var stdout, stderr bytes.Buffer
	// Not even the end of migrate may cut a refresh short, or the user's login could be lost with it.
	result, err := process.Run(context.Background(), process.Spec{
		Path:      b.program,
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
