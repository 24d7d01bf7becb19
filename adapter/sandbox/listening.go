package sandbox

import (
	"fmt"
	"os"
	"strings"
)

// Listening reports whether a program on this machine listens on a TCP port. It asks Linux, and connects to nothing.
func Listening(port int) bool {
	const listenState = "0A"
	portSuffix := fmt.Sprintf(":%04X", port)
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		rows, _ := os.ReadFile(table) // A machine without IPv6 has no second table.
		for row := range strings.Lines(string(rows)) {
			columns := strings.Fields(row) // number, local address, remote address, state, ...
			if len(columns) > 3 && columns[3] == listenState && strings.HasSuffix(columns[1], portSuffix) {
				return true
			}
		}
	}
	return false
}
