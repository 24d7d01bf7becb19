package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const showsEnvironments = true

func listProcesses() listing {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	var all listing
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || isKernelThread(pid) {
			continue
		}
		if found, isRunning := readEntry(pid); isRunning {
			all = append(all, found)
		}
	}
	return all
}

// isKernelThread spares most of the reading, which is done after each turn and validation.
// Those have no session and no program. The first process can look the same, and is wanted as a parent.
func isKernelThread(pid int) bool {
	session, _ := unix.Getsid(pid)
	if session != 0 || pid == 1 {
		return false
	}
	_, err := os.Readlink(inProc(pid, "exe"))
	return err != nil
}

func readEntry(pid int) (_ entry, isRunning bool) {
	// These are counted from after the program's name, which is in parentheses and may hold spaces.
	const state, parent, session, terminal, started = 0, 1, 3, 4, 19
	stat, _ := os.ReadFile(inProc(pid, "stat"))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= started || fields[state] == "Z" {
		return entry{}, false
	}
	found := entry{pid: pid, hasTerminal: fields[terminal] != "0"}
	found.parent, _ = strconv.Atoi(fields[parent])
	found.session, _ = strconv.Atoi(fields[session])
	found.started, _ = strconv.ParseInt(fields[started], 10, 64)
	return found, true
}

// placesOf gives, by pid, the working directory and the files behind [tellingDescriptors].
func placesOf(processes listing) map[int][]string {
	links := []string{"cwd"}
	for _, descriptor := range tellingDescriptors {
		links = append(links, "fd/"+descriptor)
	}
	places := map[int][]string{}
	for _, e := range processes {
		for _, link := range links {
			if place, err := os.Readlink(inProc(e.pid, link)); err == nil {
				places[e.pid] = append(places[e.pid], place)
			}
		}
	}
	return places
}

func environmentOf(pid int) environment {
	pairs, _ := os.ReadFile(inProc(pid, "environ"))
	return strings.Split(string(pairs), "\x00")
}

func inProc(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }
