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

// WrapperWords go before a command to confine it as [Policy.StartWrapped] does, with these ports open instead.
func (p *Policy) WrapperWords(writable, tools string, ports []int) ([]string, error) {
	withPorts := *p
	withPorts.ports = ports
	return systemWrapper().words(&withPorts, writable, tools)
}

func (w wrapper) wrap(cmd *exec.Cmd, p *Policy, writable, tools string) error {
	words, err := w.words(p, writable, tools)
	if err != nil {
		return err
	}
	cmd.Args = slices.Concat(words, []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = words[0]
	return nil
}

func (w wrapper) words(p *Policy, writable, tools string) ([]string, error) {
	program, err := exec.LookPath(w.program)
	if err != nil {
		return nil, errors.New("it is not installed")
	}
	return slices.Concat([]string{program}, w.options(p, writable, tools), []string{"--"}), nil
}
