package snapshot

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// Since macOS 14 an offloaded file keeps its name, and reading it would download it.
func stampOf(info fs.FileInfo) (stamp Stamp, offloaded bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return Stamp{info.Size(), stat.Mtimespec.Nano(), stat.Ctimespec.Nano(), stat.Ino}, stat.Flags&unix.SF_DATALESS != 0
}
