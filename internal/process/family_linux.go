package process

import (
	"errors"

	"golang.org/x/sys/unix"
)

func adoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Without it, there is still the pipe.
}

// waitForOrphans returns once this program has no child left.
func waitForOrphans() {
	for {
		if _, err := unix.Wait4(-1, nil, 0, nil); err != nil && !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
