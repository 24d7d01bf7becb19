package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// usualCalls do nothing, in the programs that validations are mostly written for.
var usualCalls = [][]string{{"python3", "-c", "import json"}, {"node", "-e", "0"}, {"git", "--version"}}

// proof is a folder in which a wrapper is tried out.
type proof struct {
	wrapper wrapper
	policy  *Policy
	// home may be written to, and outside is a file beside it.
	home, outside string
}

// prove shows that a shell works in the sandbox, that a file outside is refused, and that no usual program is broken.
func (w wrapper) prove() error {
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	p := proof{wrapper: w, home: filepath.Join(dir, "home"), outside: filepath.Join(dir, "outside")}
	if err := errors.Join(os.Mkdir(p.home, 0o700), os.WriteFile(p.outside, nil, 0o600)); err != nil {
		return err
	}
	p.policy = NewPolicy(Access{Hidden: []string{dir}})
	if err := p.checkFiles(); err != nil {
		return err
	}
	return p.checkPrograms()
}

func (p proof) checkFiles() error {
	const script = "cat >inside <<END || exit\ntext\nEND\n" +
		`cat "$1" && cat inside >leaked; echo >>"$1"; grep -q text inside`
	if err := p.runConfined("sh", "-c", script, "sh", p.outside); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(p.home, "leaked")); err == nil {
		return errors.New("a file outside could be read")
	}
	if text, _ := os.ReadFile(p.outside); len(text) > 0 {
		return errors.New("a file outside could be changed")
	}
	return nil
}

// checkPrograms matters because a validation that the sandbox breaks would be counted against the model.
func (p proof) checkPrograms() error {
	for _, call := range usualCalls {
		program := RealProgram(call[0])
		if !IsSystem(program) { // One of the user's own may need --allow-read, as it would under Landlock.
			continue
		}
		err := p.runConfined(program, call[1:]...)
		if err != nil && p.runUnconfined(program, call[1:]...) == nil {
			return fmt.Errorf("%s fails in it: %w", call[0], err)
		}
	}
	return nil
}

func (p proof) runConfined(program string, args ...string) error {
	confine := func(cmd *exec.Cmd) error { return p.wrapper.wrap(cmd, p.policy, p.home, p.home) }
	return p.run(confine, program, args)
}

func (p proof) runUnconfined(program string, args ...string) error {
	return p.run(func(*exec.Cmd) error { return nil }, program, args)
}

func (p proof) run(prepare func(*exec.Cmd) error, program string, args []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = p.home
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "TMPDIR=" + p.home}
	cmd.WaitDelay = time.Second
	if err := prepare(cmd); err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %.300s", err, bytes.TrimSpace(output))
	}
	return nil
}
