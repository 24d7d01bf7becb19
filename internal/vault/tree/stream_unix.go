//go:build unix

package tree

import (
	"errors"
	"io"
	"io/fs"
	"path"

	"golang.org/x/sys/unix"
)

// descriptor is a file read with bare system calls. An [os.File] makes five more calls for each file,
// only to learn that it cannot be polled, and that slows down a large vault of small notes.
type descriptor struct {
	fd   int
	dir  Dir
	name string
}

// opener has one file open at a time. It keeps the last folder open too,
// so that its next file is found without walking the path again.
type opener struct {
	folder *descriptor
	file   descriptor
}

func (o *opener) open(dir Dir, name string) (io.ReadCloser, error) {
	o.file = descriptor{dir: dir, name: name}
	folder, base := path.Split(name)
	if o.folder == nil || dir != o.folder.dir || folder != o.folder.name {
		o.close()
		fd, err := openAt(unix.AT_FDCWD, dir.join(folder+"."), unix.O_DIRECTORY)
		if err != nil {
			return nil, o.file.failed("open", err)
		}
		o.folder = &descriptor{fd: fd, dir: dir, name: folder}
	}
	// A link or a pipe may have taken the file's place since it was listed.
	fd, err := openAt(o.folder.fd, base, unix.O_NOFOLLOW|unix.O_NONBLOCK)
	if err != nil {
		return nil, o.file.failed("open", err)
	}
	o.file.fd = fd
	return &o.file, nil
}

func (o *opener) close() {
	if o.folder != nil {
		_ = o.folder.Close()
	}
	o.folder = nil
}

func openAt(folder int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(folder, name, flags|unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func (d *descriptor) Read(into []byte) (int, error) {
	n, err := unix.Read(d.fd, into)
	switch {
	case errors.Is(err, unix.EINTR):
		return d.Read(into)
	case err != nil:
		return 0, d.failed("read", err)
	case n == 0 && len(into) > 0:
		return 0, io.EOF
	default:
		return n, nil
	}
}

func (d *descriptor) Close() error { return unix.Close(d.fd) }

func (d *descriptor) failed(op string, err error) error {
	return &fs.PathError{Op: op, Path: d.dir.join(d.name), Err: err}
}
