package sandbox

import (
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what we use.
const (
	versionWithMoves           = 2
	versionWithTruncation      = 3
	versionWithTCP             = 4
	versionWithScopes          = 6
	versionWithUnixSocketPaths = 9
	versionWithUDP             = 10
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileRights are those that a rule for something other than a folder may hold.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	// rightsUpToMoves has every bit up to that of moves, which is all that versionWithMoves knows.
	rightsUpToMoves = unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1

	// x/sys does not define this kind of rule.
	portRule = 2
	dnsPort  = 53
)

var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts",
}

// nameServices are the sockets through which a program looks up a host or a user.
var nameServices = []string{"/run/systemd/resolve/io.systemd.Resolve", "/var/run/nscd/socket", "/var/lib/sss/pipes/nss"}

// Version gives the kernel's Landlock ABI, or says why it cannot be used.
func Version() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case errno != 0:
		return 0, fmt.Errorf("this kernel offers no Landlock (%w)", errno)
	case version < versionWithMoves:
		return 0, errors.New("this kernel's Landlock cannot let a note be moved between folders, " +
			"which takes Linux 5.19")
	}
	return int(version), nil
}

// LeftOpen names what that version of Landlock cannot close.
func LeftOpen(version int) []string {
	var open []string
	if version < versionWithTruncation {
		open = append(open, "emptying a file outside the trial")
	}
	if version < versionWithTCP {
		open = append(open, "local ports")
	} else if version < versionWithUDP {
		open = append(open, "local UDP ports")
	}
	if version < versionWithUnixSocketPaths {
		open = append(open, "Unix sockets, such as that of Obsidian's CLI")
	}
	return open
}

// handledBy gives all that we restrict, less what that version of Landlock does not know.
func handledBy(version int) unix.LandlockRulesetAttr {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: rightsUpToMoves}
	if version >= versionWithTruncation {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= versionWithTCP {
		handled.Handled_access_net |= unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if version >= versionWithScopes {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	if version >= versionWithUnixSocketPaths {
		handled.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	if version >= versionWithUDP {
		handled.Handled_access_net |= unix.LANDLOCK_ACCESS_NET_CONNECT_SEND_UDP
	}
	return handled
}

// Start starts cmd so that it can write only under writable, and read that, tools and what the policy allows.
//
// Landlock binds the calling thread and its children. So a thread is confined, starts the process, and is
// thrown away. A library would confine this whole program, or cost a second start of it for every turn.
func (p *Policy) Start(cmd *exec.Cmd, writable, tools string) error {
	return startConfined(cmd, func() error { return p.confineThread(writable, tools) })
}

// startConfined starts cmd from a thread that has called confine.
func startConfined(cmd *exec.Cmd, confine func() error) error {
	started := make(chan error)
	go onThrowawayThread(func() {
		if err := confine(); err != nil {
			started <- err
			return
		}
		started <- cmd.Start()
	})
	return <-started
}

// onThrowawayThread runs work on a thread that ends afterwards. It must be called in a goroutine of its own.
func onThrowawayThread(work func()) {
	runtime.LockOSThread() // A goroutine that ends while locked takes its thread with it.
	if unix.Gettid() != unix.Getpid() {
		work()
		return
	}
	// The main thread never ends, so hold it while another is picked.
	defer runtime.UnlockOSThread()
	picked := make(chan struct{})
	go onThrowawayThread(func() {
		close(picked)
		work()
	})
	<-picked
}

func (p *Policy) confineThread(writable, tools string) error {
	version, err := Version()
	if err != nil {
		return err
	}
	handled := handledBy(version)
	ruleset, err := newRuleset(handled)
	if err != nil {
		return err
	}
	defer unix.Close(int(ruleset))
	p.grantAllowed(ruleset, handled)
	if err := grant(ruleset, tools, readRights); err != nil {
		return fmt.Errorf("preparing Landlock: %w", err)
	}
	if err := grant(ruleset, writable, handled.Handled_access_fs); err != nil {
		return fmt.Errorf("preparing Landlock: %w", err)
	}
	dropCapabilities()
	return enter(ruleset)
}

// newRuleset gives a descriptor, which the caller closes.
func newRuleset(handled unix.LandlockRulesetAttr) (uintptr, error) {
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return 0, fmt.Errorf("making a Landlock ruleset: %w", errno)
	}
	return ruleset, nil
}

// enter binds the calling thread to a ruleset.
func enter(ruleset uintptr) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("preparing Landlock: %w", err)
	}
	_, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	if errno != 0 {
		return fmt.Errorf("entering Landlock: %w", errno)
	}
	return nil
}

// grantAllowed adds the policy's rules. One that fails grants nothing, which is safe:
// the path is gone, or was never ours to read.
func (p *Policy) grantAllowed(ruleset uintptr, handled unix.LandlockRulesetAttr) {
	for _, path := range p.readable {
		_ = grant(ruleset, path, readRights)
	}
	for _, path := range devices {
		_ = grant(ruleset, path, handled.Handled_access_fs&fileRights)
	}
	for _, path := range slices.Concat(nameServices, p.sockets) {
		_ = grant(ruleset, path, handled.Handled_access_fs&unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
	}
	p.grantPorts(ruleset, handled)
}

func (p *Policy) grantPorts(ruleset uintptr, handled unix.LandlockRulesetAttr) {
	for _, port := range slices.Concat([]int{dnsPort}, p.ports) {
		_ = grantPort(ruleset, port, handled.Handled_access_net) // A rule that fails grants nothing.
	}
}

func dropCapabilities() {
	// With either of these, root reads every process's environment in spite of Landlock.
	// Other users have neither to drop.
	for _, capability := range []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_PERFMON} {
		_ = unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
	}
}

func grant(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	return addRule(ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&rule))
}

func grantPort(ruleset uintptr, port int, rights uint64) error {
	rule := struct{ rights, port uint64 }{rights: rights, port: uint64(port)}
	return addRule(ruleset, portRule, unsafe.Pointer(&rule))
}

func addRule(ruleset, kind uintptr, rule unsafe.Pointer) error {
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, kind, uintptr(rule), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
