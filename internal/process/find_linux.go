package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

func findWithin(territory string) []int {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	var pids []int
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == os.Getpid() || pid <= 2 {
			continue
		}
		if belongsTo(territory, "/proc/"+name) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// belongsTo reports whether a process, given by its folder in /proc, has its home or does its work in the territory.
func belongsTo(territory, procDir string) bool {
	// Kernel threads, zombies and other users' processes show no program.
	if _, err := os.Readlink(procDir + "/exe"); err != nil {
		return false
	}
	environment, _ := os.ReadFile(procDir + "/environ")
	home := []byte("HOME=" + territory + "/")
	for variable := range bytes.SplitSeq(environment, []byte{0}) {
		if bytes.HasPrefix(variable, home) {
			return true
		}
	}
	// A person's shell may be in a trial's folder too, but it has a terminal and a trial never does.
	workDir, _ := os.Readlink(procDir + "/cwd")
	return strings.HasPrefix(workDir, territory+"/") && !hasTerminal(procDir)
}

func hasTerminal(procDir string) bool {
	const terminalField = 4 // counted from after the program's name, which is in parentheses and may hold spaces
	stat, _ := os.ReadFile(procDir + "/stat")
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	fields := bytes.Fields(afterName)
	return len(fields) > terminalField && string(fields[terminalField]) != "0"
}
