package process

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
)

var errFlooded = errors.New("too much output")

// outputPipe carries one of a program's streams. With the pipes that [exec.Cmd] makes,
// a process left in the background would hold up Wait.
type outputPipe struct{ reader, writer *os.File }

// newOutputPipe starts to copy what is written to the pipe.
func newOutputPipe(copying *errgroup.Group, to io.Writer) (outputPipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return outputPipe{}, err
	}
	copying.Go(func() error { return copyLimited(to, reader) })
	return outputPipe{reader: reader, writer: writer}, nil
}

// finish lets the copying end, once the last output has arrived or the time for it is up.
func (p outputPipe) finish() {
	_ = p.writer.Close()
	_ = p.reader.SetReadDeadline(time.Now().Add(grace))
}

func (p outputPipe) close() {
	_ = p.writer.Close()
	_ = p.reader.Close()
}

func copyLimited(to io.Writer, from *os.File) error {
	_, err := io.CopyN(to, from, MaxOutput)
	switch {
	case err == nil:
		return errFlooded
	case errors.Is(err, io.EOF), errors.Is(err, os.ErrDeadlineExceeded):
		return nil
	}
	return err
}
