//go:build !unix

package codex

import (
	"os"
	"time"
)

// changeTime moves only with a file's text.
func changeTime(file string) (time.Time, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
