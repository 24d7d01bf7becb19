package process

import "os/exec"

// StartDetached starts a program that outlives this one and its terminal. Nobody waits for it, or reads its output.
func StartDetached(cmd *exec.Cmd) error {
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
