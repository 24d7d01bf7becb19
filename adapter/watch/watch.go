// Package watch asks the kernel what happens in a folder, whoever does it. It
// works on Linux alone, and cannot say which process was responsible.
package watch

import (
	"time"

	"github.com/vaultgate/migrate/schemas"
)

// Focus names the files that are watched themselves, so that a move or a hard link does not hide them.
// Changes are reported for every file.
type Focus struct {
	Reads, Writes, Tools func(path string) bool
	// Glimpses, if it is set, names the files to read after each write.
	Glimpses func(path string) bool
}

// Record is what a watch has seen so far.
type Record struct {
	Events []schemas.FileEvent
	// Gaps says why events may be missing.
	Gaps     []string
	Glimpses []Glimpse
}

// Glimpse is what a file held just after one write.
type Glimpse struct {
	Path    string
	Time    time.Time
	Content []byte
	// Missed means that it could not be read whole, or that it had been written again by then.
	Missed bool
}
