//go:build unix

package codex

import (
	"time"

	"golang.org/x/sys/unix"
)

// changeTime moves with a file's text, its mode and its name, and cannot be set back.
func changeTime(file string) (time.Time, error) {
	var info unix.Stat_t
	err := unix.Lstat(file, &info)
	return time.Unix(info.Ctim.Unix()), err
}
