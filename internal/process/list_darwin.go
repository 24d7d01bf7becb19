package process

import (
	"strings"

	"golang.org/x/sys/unix"
)

// macOS hides the environment of its own programs, the shells among them.
const showsEnvironments = false

// environmentOf includes the program's path and arguments, which the system gives in the same list.
func environmentOf(pid int) environment {
	words, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(words), "\x00")
}

func listProcesses() listing {
	const zombie, noDevice = 5, -1
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // Without a list, there is still the process group.
	var all listing
	for _, p := range processes {
		pid := int(p.Proc.P_pid)
		session, err := unix.Getsid(pid)
		// For the kernel's own pid, 0, that call gives our session.
		if err != nil || pid == 0 || p.Proc.P_stat == zombie {
			continue
		}
		all = append(all, entry{
			pid:         pid,
			parent:      int(p.Eproc.Ppid),
			session:     session,
			started:     p.Proc.P_starttime.Nano(),
			hasTerminal: p.Eproc.Tdev != noDevice,
		})
	}
	return all
}

func placesOf(processes listing) map[int][]string { return askLsof("/usr/sbin/lsof", processes) }
