// Package process runs a program under a time limit, and afterwards ends everything that it started.
// It does not confine the program, nor read what it prints.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// MaxOutput is the most that is kept of each stream. A program that prints more is ended.
	MaxOutput = 512 << 20
	// grace is how long a warned program has to end. Its last output gets as long to arrive,
	// in case something that we could not end still holds the pipe.
	grace = 2 * time.Second
)

// Spec is a program to run.
type Spec struct {
	Path      string
	Args, Env []string
	Dir       string
	// Territory is a folder that only this program uses. A process that has its HOME there is taken to be its
	// descendant. So is an orphan that works there, prints to a file there or holds its mark, unless both its HOME
	// and its TMPDIR lie elsewhere.
	// Without one Linux ends only the process group, which saves looking at every process.
	Territory string
	// Follow notes the descendants while the program runs, and takes none by its HOME alone. On macOS that is always so.
	Follow bool

	Stdin string
	// OpenStdin takes the place of Stdin, for input that is written while the program runs.
	OpenStdin      *os.File
	Stdout, Stderr io.Writer
	Timeout        time.Duration
	// Warn sends SIGTERM when time is up or ctx ends, and gives the program a moment before it is killed.
	Warn bool
	// Start replaces [exec.Cmd.Start], to start the program in a sandbox.
	Start func(*exec.Cmd) error
}

// Result says how a program ended. A signal gives 128 plus its number, as in a shell.
type Result struct {
	ExitCode          int
	TimedOut, Flooded bool
}

// Run waits for the program. An error means that it could not start, its output could not be stored, or ctx ended.
func Run(ctx context.Context, spec Spec) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, spec.Timeout)
	defer cancel()
	// Output that is too long, or cannot be stored, ends the program too.
	copying, limited := errgroup.WithContext(limited)
	stdout, err := newOutputPipe(copying, spec.Stdout)
	if err != nil {
		return Result{}, err
	}
	defer stdout.close()
	stderr, err := newOutputPipe(copying, spec.Stderr)
	if err != nil {
		return Result{}, err
	}
	defer stderr.close()
	cmd := spec.command(limited)
	cmd.Stdout = stdout.writer
	cmd.Stderr = stderr.writer
	spec.Follow = spec.Follow || !showsEnvironments
	if spec.Follow && spec.Territory != "" {
		mark, err := openMark(spec.Territory)
		if err != nil {
			return Result{}, err
		}
		defer mark.Close()
		handDown(cmd, mark)
	}

	unwatchTerritory, err := watch(ctx, target{Territory: spec.Territory})
	if err != nil {
		return Result{}, err
	}
	defer unwatchTerritory()
	if err := spec.start(cmd); err != nil {
		return Result{}, errors.Join(ctx.Err(), err)
	}
	unwatchGroup, reaperErr := watch(ctx, target{Group: cmd.Process.Pid})
	if reaperErr != nil {
		cancel() // No program may run unwatched.
	} else {
		defer unwatchGroup()
	}

	descendants := spec.wait(cmd)
	result := Result{
		ExitCode: exitCode(cmd.ProcessState),
		TimedOut: errors.Is(limited.Err(), context.DeadlineExceeded),
	}
	killGroup(cmd.Process.Pid)
	if spec.Follow || spec.Territory != "" {
		leftovers{lineage: descendants, territory: spec.Territory, byHome: !spec.Follow}.kill()
	}

	stdout.finish()
	stderr.finish()
	copyErr := copying.Wait()
	if errors.Is(copyErr, errFlooded) {
		result.Flooded = true
		copyErr = nil
	}
	return result, errors.Join(ctx.Err(), reaperErr, copyErr)
}

func (s Spec) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Path, s.Args...)
	cmd.Dir = s.Dir
	cmd.Env = s.Env
	cmd.Stdin = strings.NewReader(s.Stdin)
	if s.OpenStdin != nil {
		cmd.Stdin = s.OpenStdin
	}
	cmd.WaitDelay = grace
	detach(cmd)
	if s.Warn {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}
	return cmd
}

func (s Spec) start(cmd *exec.Cmd) error {
	if s.Start != nil {
		return s.Start(cmd)
	}
	return cmd.Start()
}

// wait gives what is known of a program's descendants, once it has ended.
func (s Spec) wait(cmd *exec.Cmd) *lineage {
	descendants := newLineage(cmd.Process.Pid)
	if s.Follow {
		stop := descendants.follow()
		defer stop()
	}
	_ = cmd.Wait() // The exit code says it all.
	return descendants
}
