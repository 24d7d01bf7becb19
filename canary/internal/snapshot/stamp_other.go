//go:build !linux && !darwin

package snapshot

import "io/fs"

// With no change time to go by, every file is read every time.
func stampOf(info fs.FileInfo) (stamp Stamp, offloaded bool) {
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}, false
}
