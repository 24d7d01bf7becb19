package process

import (
	"io"
	"os"
	"os/exec"
	"runtime"
)

// StartFamily starts a command whose own children may outlive it. Call ended after the command's Wait:
// the channel that it gives is closed once they have all ended too.
//
// Each inherits one end of a pipe, which closes with the last of them. A program can close that for its children,
// so on Linux the system is also asked to hand us every orphan.
func StartFamily(cmd *exec.Cmd) (ended func() <-chan struct{}, err error) {
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	handDown(cmd, theirs)
	adoptOrphans()
	if err := cmd.Start(); err != nil {
		_ = ours.Close()
		return nil, err
	}
	return func() <-chan struct{} {
		done := make(chan struct{})
		go func() {
			defer close(done)
			defer ours.Close()
			_, _ = io.Copy(io.Discard, ours)
			waitForOrphans()
		}()
		return done
	}, nil
}

// A shell script may well use the first few descriptors for itself.
const familyDescriptor = 19

// handDown gives a command a file that its own children inherit in turn.
func handDown(cmd *exec.Cmd, file *os.File) {
	if runtime.GOOS == "windows" {
		return
	}
	const firstFree = 3
	cmd.ExtraFiles = make([]*os.File, familyDescriptor-firstFree+1)
	cmd.ExtraFiles[len(cmd.ExtraFiles)-1] = file
}
