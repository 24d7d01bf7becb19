package run

import (
	"errors"
	"fmt"
	"syscall"
)

// isDiskFull is the one sign of a full disk: a write of our own failed with ENOSPC. That stops the run, and the
// trials under way are not scored. An agent's failed write gives no such error, so before a failure counts
// against a model, [adapter.Trial.CheckRoom] makes a write that would.
func isDiskFull(err error) bool { return errors.Is(err, syscall.ENOSPC) }

// explainFullDisk leaves any other error as it is.
func explainFullDisk(err error) error {
	if !isDiskFull(err) {
		return err
	}
	return fmt.Errorf("%w\nthe disk is full, which counts against no model; "+
		"make room there (TMPDIR moves the work copies), and run this again", err)
}
