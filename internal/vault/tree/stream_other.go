//go:build !unix

package tree

import "io"

// opener opens files in the ordinary way.
type opener struct{}

func (*opener) open(dir Dir, name string) (io.ReadCloser, error) { return dir.Open(name) }

func (*opener) close() {}
