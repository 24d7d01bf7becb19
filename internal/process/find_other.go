//go:build unix && !linux

package process

import (
	"os/exec"
	"strconv"
	"strings"
)

func findWithin(territory string) []int {
	listing, _ := exec.Command("/bin/ps", "-xEww", "-o", "pid=,command=").Output() // -E adds each environment.
	var pids []int
	for line := range strings.Lines(string(listing)) {
		number, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		pid, err := strconv.Atoi(number)
		if err == nil && strings.Contains(line, " HOME="+territory+"/") {
			pids = append(pids, pid)
		}
	}
	return pids
}
