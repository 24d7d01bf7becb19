package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A CLI's own sandbox mounts things, which Landlock forbids once it has any rule on files.
// So in an enclosure, bubblewrap keeps to the policy's files, and Landlock only to its ports.

// StartEnclosed is [Policy.Start] for a program that starts a sandbox of its own.
func (p *Policy) StartEnclosed(cmd *exec.Cmd, writable, tools string) error {
	enclosure := wrapper{program: "bwrap", options: enclosureOptions}
	if err := enclosure.wrap(cmd, p, writable, tools); err != nil {
		return err
	}
	return startConfined(cmd, p.confineThreadToPorts)
}

func enclosureOptions(p *Policy, writable, tools string) []string {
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

func (p *Policy) confineThreadToPorts() error {
	version, err := Version()
	if err != nil || version < versionWithTCP {
		return err
	}
	handled := handledBy(version)
	handled.Handled_access_fs = 0
	ruleset, err := newRuleset(handled)
	if err != nil {
		return err
	}
	defer unix.Close(int(ruleset))
	p.grantPorts(ruleset, handled)
	return enter(ruleset)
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
	inner.Dir = dir
	inner.Env = []string{"PATH=" + os.Getenv("PATH")}
	inner.Stderr = &said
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
