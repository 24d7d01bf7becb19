package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"sync"
)

// A wrapper is a program of the system's that starts another in a sandbox. It stands in for Landlock.
type wrapper struct {
	program string
	// options let the program write under writable, and read that, tools and what the policy allows.
	options func(p *Policy, writable, tools string) []string
}

func systemWrapper() wrapper {
	if runtime.GOOS == "darwin" {
		return wrapper{program: "/usr/bin/sandbox-exec", options: seatbeltOptions}
	}
	return wrapper{program: "bwrap", options: bubblewrapOptions}
}

var wrapperVerdict = sync.OnceValue(func() error {
	w := systemWrapper()
	if err := w.prove(); err != nil {
		return fmt.Errorf("%s does not work here: %w", w.program, err)
	}
	return nil
})

// CheckWrapper says why [Policy.StartWrapped] cannot be trusted on this machine. The first call tries it out.
func CheckWrapper() error { return wrapperVerdict() }

// StartWrapped is [Policy.Start] without Landlock: through Seatbelt on macOS, and bubblewrap on Linux.
// Neither can start inside itself, so it is not for a CLI that has a sandbox of its own.
func (p *Policy) StartWrapped(cmd *exec.Cmd, writable, tools string) error {
	if err := systemWrapper().wrap(cmd, p, writable, tools); err != nil {
		return err
	}
	return cmd.Start()
}

func (w wrapper) wrap(cmd *exec.Cmd, p *Policy, writable, tools string) error {
	program, err := exec.LookPath(w.program)
	if err != nil {
		return errors.New("it is not installed")
	}
	cmd.Args = slices.Concat([]string{program}, w.options(p, writable, tools), []string{"--", cmd.Path}, cmd.Args[1:])
	cmd.Path = program
	return nil
}
