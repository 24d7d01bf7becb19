//go:build !linux

package watch

import "errors"

// Watcher is never made on this system.
type Watcher struct{ Record }

// New reports that this system cannot be watched.
func New(string, Focus) (*Watcher, error) { return nil, errors.ErrUnsupported }

// Resume does nothing.
func (*Watcher) Resume() {}

// Pause does nothing.
func (*Watcher) Pause() Record { return Record{} }

// Close does nothing.
func (*Watcher) Close() {}
