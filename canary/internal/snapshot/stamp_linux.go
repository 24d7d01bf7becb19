package snapshot

import (
	"io/fs"
	"syscall"
)

func stampOf(info fs.FileInfo) (stamp Stamp, offloaded bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return Stamp{info.Size(), stat.Mtim.Nano(), stat.Ctim.Nano(), stat.Ino}, false
}
