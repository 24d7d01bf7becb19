// Package watch asks the kernel what happens in a folder, whoever does it. It
// works on Linux alone, and cannot say which process was responsible.
package watch

import "github.com/vaultgate/migrate/schemas"

// Focus names the files that are watched themselves, so that a move or a hard link does not hide them.
// Changes are reported for every file.
type Focus struct {
	Reads, Writes, Tools func(path string) bool
}

// Record is what a watch has seen so far.
type Record struct {
	Events []schemas.FileEvent
	// Gaps says why events may be missing.
	Gaps []string
}
