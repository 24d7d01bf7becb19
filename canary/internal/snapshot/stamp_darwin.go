package snapshot

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// Since macOS 14 an offloaded file keeps its name, and reading it would download it.
func stampOf(info fs.FileInfo) (stamp Stamp, offloaded bool) {
	stat := info.Sys().(*syscall.Stat_t)
	stamp = Stamp{Size: info.Size(), Modified: stat.Mtimespec.Nano(), Changed: stat.Ctimespec.Nano(), Inode: stat.Ino}
	return stamp, stat.Flags&unix.SF_DATALESS != 0
}
