package process

import (
	"context"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// askLsof is [placesOf] for macOS, which has no /proc. It is built everywhere, so that Linux can test it.
func askLsof(program string, processes listing) map[int][]string {
	if len(processes) == 0 {
		return nil
	}
	var pids []string
	for _, e := range processes {
		pids = append(pids, strconv.Itoa(e.pid))
	}
	// A network drive that is gone can hold it up.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-n", "-P", "-w", "-F", "pn",
		"-a", "-p", strings.Join(pids, ","), "-d", "cwd,"+strings.Join(tellingDescriptors, ","))
	cmd.Env = []string{"LC_ALL=en_US.UTF-8"} // Or it spells out each byte of an accent.
	cmd.WaitDelay = grace
	output, _ := cmd.Output() // It fails if one of them has ended, and still lists the rest.

	places := map[int][]string{}
	var pid int
	for line := range strings.Lines(string(output)) {
		value := strings.TrimSuffix(line[1:], "\n")
		switch line[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 'n':
			places[pid] = append(places[pid], value)
		}
	}
	return places
}
