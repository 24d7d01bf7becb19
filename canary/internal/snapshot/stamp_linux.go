package snapshot

import (
	"io/fs"
	"syscall"
)

func stampOf(info fs.FileInfo) (stamp Stamp, offloaded bool) {
	stat := info.Sys().(*syscall.Stat_t)
	return Stamp{Size: info.Size(), Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Inode: stat.Ino}, false
}
