package adapter

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// SocketMaker is a [Harness] whose own sandbox listens on a socket in TMPDIR.
type SocketMaker interface {
	// LongestSocketName is in bytes.
	LongestSocketName() int
}

const (
	// longestSocketPath is that of macOS, where the usual temporary folder takes up over half of it.
	longestSocketPath = 103
	tempLinkPrefix    = "/tmp/vault-workbench-link-"
)

// shortenTemp makes a link to the trial's temporary folder, if the CLI's sockets would not fit in that folder's path.
func (t *Trial) shortenTemp() error {
	maker, makesSockets := t.workspace.Harness.(SocketMaker)
	if !makesSockets || !t.turn.OwnSandbox || len(t.dirs.temp+"/")+maker.LongestSocketName() <= longestSocketPath {
		return nil
	}
	removeDeadTempLinks()
	link := tempLinkPrefix + rand.Text()[:12]
	if err := os.Symlink(t.dirs.temp, link); err != nil {
		return fmt.Errorf("the temporary folder's path is too long for a socket, so name a shorter in TMPDIR: %w", err)
	}
	t.dirs.tempLink = link
	return nil
}

// removeDeadTempLinks removes those that a killed run left.
func removeDeadTempLinks() {
	links, _ := filepath.Glob(tempLinkPrefix + "*")
	for _, link := range links {
		if _, err := os.Stat(link); os.IsNotExist(err) {
			_ = os.Remove(link) // Another user's stays.
		}
	}
}
