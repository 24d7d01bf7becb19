package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A CLI's own sandbox mounts things, which Landlock forbids once it has any rule on files.
// So in an enclosure, bubblewrap keeps to the policy's files, and Landlock only to its ports.

// StartEnclosed is [Policy.Start] for a program that starts a sandbox of its own.
func (p *Policy) StartEnclosed(cmd *exec.Cmd, writable, tools string) error {
	options := func(p *Policy, writable, tools string) []string {
		first := []string{"--tmpfs", "/tmp"} // Codex keeps its locks there.
		for _, socket := range nameServices {
			first = append(first, "--ro-bind-try", socket, socket)
		}
		last := []string{"--share-net"}
		if os.Geteuid() == 0 {
			last = append(last, "--cap-add", "CAP_SETFCAP") // Without it, root can have no inner sandbox.
		}
		return slices.Concat(first, bubblewrapOptions(p, writable, tools), last)
	}
	if err := (wrapper{program: "bwrap", options: options}).wrap(cmd, p, writable, tools); err != nil {
		return err
	}
	started := make(chan error)
	go onThrowawayThread(func() {
		if err := p.confineThreadToPorts(); err != nil {
			started <- err
			return
		}
		started <- cmd.Start()
	})
	return <-started
}

func (p *Policy) confineThreadToPorts() error {
	version, err := Version()
	if err != nil || version < versionWithTCP {
		return err
	}
	handled := handledBy(version)
	handled.Handled_access_fs = 0
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return fmt.Errorf("making a Landlock ruleset: %w", errno)
	}
	defer unix.Close(int(ruleset))
	for _, port := range slices.Concat([]int{dnsPort}, p.ports) {
		_ = grantPort(ruleset, port, handled.Handled_access_net) // A rule that fails grants nothing.
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("preparing Landlock: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("entering Landlock: %w", errno)
	}
	return nil
}

var enclosureVerdict = sync.OnceValue(func() error {
	if err := CheckWrapper(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var said bytes.Buffer
	inner := exec.Command("bwrap", "--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "true")
	inner.Dir, inner.Env, inner.Stderr = dir, []string{"PATH=" + os.Getenv("PATH")}, &said
	if err := NewPolicy(Access{}).StartEnclosed(inner, dir, dir); err != nil {
		return err
	}
	if err := inner.Wait(); err != nil {
		return fmt.Errorf("bwrap cannot start inside itself here: %.300s", bytes.TrimSpace(said.Bytes()))
	}
	return nil
})

// CheckEnclosure says why [Policy.StartEnclosed] cannot work on this machine. The first call tries it out.
func CheckEnclosure() error { return enclosureVerdict() }
