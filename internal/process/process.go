// Package process runs a program under a time limit, and afterwards ends everything that it started.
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
	// Output gets this long to arrive, in case something that we could not end still holds the pipe.
	lastOutput = 2 * time.Second
)

// Spec is a program to run.
type Spec struct {
	Path      string
	Args, Env []string
	Dir       string
	// Territory is a folder that only this program uses. Any process whose
	// environment or working directory names it is taken to be its descendant.
	// Without one only the process group is ended, which saves looking at every process.
	Territory      string
	Stdin          string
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

var errFlooded = errors.New("too much output")

// Run waits for the program. An error means that it could not start, its output could not be stored, or ctx ended.
func Run(ctx context.Context, spec Spec) (Result, error) {
	limited, cancel := context.WithTimeout(ctx, spec.Timeout)
	defer cancel()
	copying, limited := errgroup.WithContext(limited)
	cmd := exec.CommandContext(limited, spec.Path, spec.Args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = spec.Dir, spec.Env, strings.NewReader(spec.Stdin), lastOutput
	detach(cmd)
	if spec.Warn {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}

	// With pipes of our own, a process left in the background cannot hold up Wait.
	var readers, writers []*os.File
	for _, to := range []io.Writer{spec.Stdout, spec.Stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return Result{}, err
		}
		defer reader.Close()
		defer writer.Close()
		readers, writers = append(readers, reader), append(writers, writer)
		copying.Go(func() error { return copyLimited(to, reader) })
	}
	cmd.Stdout, cmd.Stderr = writers[0], writers[1]
	start := spec.Start
	if start == nil {
		start = (*exec.Cmd).Start
	}
	takeBackTerritory, err := entrust(ctx, charge{Territory: spec.Territory})
	if err != nil {
		return Result{}, err
	}
	defer takeBackTerritory()
	if err := start(cmd); err != nil {
		return Result{}, errors.Join(ctx.Err(), err)
	}
	takeBackGroup, reaperErr := entrust(ctx, charge{Group: cmd.Process.Pid})
	if reaperErr == nil {
		defer takeBackGroup()
	} else {
		cancel()
	}
	_ = cmd.Wait() // The exit code says it all.
	result := Result{ExitCode: exitCode(cmd.ProcessState), TimedOut: errors.Is(limited.Err(), context.DeadlineExceeded)}
	killGroup(cmd.Process.Pid)
	KillWithin(spec.Territory)
	for i := range readers {
		_ = writers[i].Close()
		_ = readers[i].SetReadDeadline(time.Now().Add(lastOutput))
	}
	err = copying.Wait()
	if result.Flooded = errors.Is(err, errFlooded); result.Flooded {
		err = nil
	}
	return result, errors.Join(ctx.Err(), reaperErr, err)
}

func copyLimited(to io.Writer, from *os.File) error {
	_, err := io.CopyN(to, from, MaxOutput)
	switch {
	case err == nil:
		return errFlooded
	case errors.Is(err, io.EOF), errors.Is(err, os.ErrDeadlineExceeded):
		return nil
	}
	return err
}

// KillWithin ends the processes that belong to a territory, and any that they start meanwhile.
func KillWithin(territory string) {
	if territory == "" {
		return
	}
	for range 100 {
		pids := findWithin(territory)
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			if found, err := os.FindProcess(pid); err == nil {
				_ = found.Kill()
				_ = found.Release()
			}
		}
		time.Sleep(time.Millisecond)
	}
}
