package process

import (
	"os"
	"os/exec"
	"path/filepath"
)

// LastingPath is this program's whole path, since a desktop app has a short PATH.
// It prefers a link on PATH, which a package manager keeps through an upgrade.
func LastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, _ := exec.LookPath("migrate") // It may be on no PATH.
	selfInfo, selfErr := os.Stat(self)
	onPathInfo, onPathErr := os.Stat(onPath)
	if selfErr == nil && onPathErr == nil && os.SameFile(selfInfo, onPathInfo) {
		return filepath.Abs(onPath)
	}
	return self, nil
}
