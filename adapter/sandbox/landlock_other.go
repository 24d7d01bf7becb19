//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

// Version says that there is no Landlock here.
func Version() (int, error) { return 0, errors.New("only Linux has Landlock") }

// LeftOpen has nothing to say where there is no Landlock.
func LeftOpen(int) []string { return nil }

// Start refuses, rather than run a process unconfined.
func (*Policy) Start(*exec.Cmd, string, string) error {
	_, err := Version()
	return err
}
