package adapter

import "path/filepath"

// SocketMaker is a [Harness] whose own sandbox listens on a socket in TMPDIR.
type SocketMaker interface {
	// LongestSocketName is in bytes.
	LongestSocketName() int
}

// longestSocketPath is that of macOS. Linux allows four bytes more.
const longestSocketPath = 103

// withRoomForSockets gives /tmp in place of a temporary folder whose path is too long for the CLI's sockets.
// That of every Mac is.
func (w *Workspace) withRoomForSockets(temp string) string {
	maker, makesSockets := w.Harness.(SocketMaker)
	if !makesSockets || w.Sandbox != OwnSandbox && !w.enclosesSome {
		return temp
	}
	const longestNumber = "4294967295" // that os.MkdirTemp puts in a name
	trialTemp := dirsAt(filepath.Join(temp, workspacePrefix+longestNumber, longestNumber)).temp
	short, err := filepath.EvalSymlinks("/tmp")
	if err != nil || len(trialTemp+"/")+maker.LongestSocketName() <= longestSocketPath {
		return temp
	}
	return short
}
