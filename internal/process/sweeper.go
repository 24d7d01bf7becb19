package process

import "os/exec"

// RemoveAfterExit has a file removed when this program ends, even by kill -9, or when dismiss is called.
// A shell waits for a pipe to close, which the system sees to.
func RemoveAfterExit(path string) (dismiss func(), err error) {
	sweeper := exec.Command("/bin/sh", "-c", `read -r _; rm -f -- "$1"`, "sweeper", path)
	sweeper.Env = []string{"PATH=/usr/bin:/bin"}
	detach(sweeper)
	pipe, err := sweeper.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := sweeper.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = pipe.Close()
		_ = sweeper.Wait()
	}, nil
}
