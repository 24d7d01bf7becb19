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

// probe finds the harness's program and asks for its version, in the very conditions of a trial.
func (b *Bench) probe() (program, version string, err error) {
	info := b.info
	if program, err = exec.LookPath(info.Program); err != nil {
		return "", "", fmt.Errorf("the %s harness needs the program %q, which is not on PATH; %s", info.Name, info.Program, installHint(info))
	}
	if program, err = filepath.Abs(program); err != nil || info.Tested == "" {
		return program, "", err
	}
	p, err := b.newPlace()
	if err != nil {
		return "", "", err
	}
	defer func() { _ = tree.Remove(p.dir) }()
	if err := (tree.Tree{}).Write(p.vault); err != nil {
		return "", "", err
	}
	var stdout, stderr bytes.Buffer
	spec := b.spec(p, nil)
	spec.Path, spec.Args, spec.Stdout, spec.Stderr, spec.Timeout = program, []string{"--version"}, &stdout, &stderr, time.Minute
	result, err := process.Run(context.Background(), spec)
	if err != nil {
		return "", "", fmt.Errorf("starting %s: %w", program, err)
	}
	version = regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(stdout.String())
	switch {
	case result.ExitCode != 0 || version == "":
		return "", "", fmt.Errorf("`%s --version` gave no version (status %d): %s\n%s", program, result.ExitCode, bytes.TrimSpace(stderr.Bytes()), installHint(info))
	case semver.Compare("v"+version, "v"+info.Oldest) < 0:
		return "", "", fmt.Errorf("%s %s is too old: migrate needs %s or later, and is tested with %s; %s", info.Program, version, info.Oldest, info.Tested, installHint(info))
	}
	return program, version, nil
}

// runAsUser starts the CLI away from the vault, so that it loads nothing of the fixture's.
func (b *Bench) runAsUser(p place, launch Launch) (Output, error) {
	b.asUser.Lock()
	defer b.asUser.Unlock()
	home, err := os.UserHomeDir()
	if err != nil {
		return Output{}, err
	}
	var stdout, stderr bytes.Buffer
	// Not even the end of migrate may cut a refresh short, or the user's login could be lost with it.
	result, err := process.Run(context.Background(), process.Spec{
		Path: b.program, Args: launch.Args, Dir: p.dir, Territory: p.dir, Timeout: time.Minute, Stdin: launch.Stdin, Stdout: &stdout, Stderr: &stderr,
		Env: slices.Concat(b.environment(p.home, harnessVariables(b.info)), []string{"HOME=" + home}, launch.Env),
	})
	return Output{&stdout, &stderr, result.ExitCode, result.TimedOut}, err
}

func installHint(info Info) string { return "to install it: " + info.Install }
