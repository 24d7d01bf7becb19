//go:build !linux

package sandbox

import "os/exec"

// StartEnclosed refuses, rather than run a process unconfined.
func (*Policy) StartEnclosed(*exec.Cmd, string, string) error { return CheckEnclosure() }

// CheckEnclosure says that there is no Landlock here.
func CheckEnclosure() error {
	_, err := Version()
	return err
}
