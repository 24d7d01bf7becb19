//go:build !unix

package tree

import (
	"io"
)

type opener struct{}

func (*opener) open(dir Dir, name string) (io.ReadCloser, error) { return dir.Open(name) }

func (*opener) close() {}
