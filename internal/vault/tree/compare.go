package tree

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// Same reports whether two entries are regular files with the same bytes.
func Same(a, b Entry) (bool, error) {
	var c comparer
	defer c.close()
	result, err := c.compare(a, b)
	return result == equal, err
}

// Extends reports whether after is a regular file that starts with all the bytes of before.
func Extends(before, after Entry) (bool, error) {
	var c comparer
	defer c.close()
	result, err := c.compare(before, after)
	return result == equal || result == extended, err
}

// relation says how a later file's bytes stand to an earlier one's.
type relation int

const (
	different relation = iota
	equal
	extended
)

const blockSize = 64 << 10

type block [blockSize]byte

// blocks are reused, since one is far larger than most notes.
var blocks = sync.Pool{New: func() any { return new(block) }}

// comparer reads pairs of files.
type comparer struct{ before, after opener }

func (c *comparer) close() {
	c.before.close()
	c.after.close()
}

// unchanged compares entries of any kind.
func (c *comparer) unchanged(before, after Entry) (bool, error) {
	if before.Kind != after.Kind || before.Target != after.Target {
		return false, nil
	}
	if before.Kind != File || sameOnDisk(before, after) {
		return true, nil
	}
	result, err := c.compare(before, after)
	return result == equal, err
}

// sameOnDisk reports whether both entries are the very same file.
func sameOnDisk(a, b Entry) bool {
	dirA, onDisk := a.source.(Dir)
	dirB, _ := b.source.(Dir)
	return onDisk && dirA == dirB && a.name == b.name
}

func (c *comparer) compare(before, after Entry) (relation, error) {
	if before.Kind != File || after.Kind != File {
		return different, nil
	}
	earlier, err := before.stream(&c.before)
	if err != nil {
		return different, err
	}
	defer earlier.Close()
	later, err := after.stream(&c.after)
	if err != nil {
		return different, err
	}
	defer later.Close()
	return compareStreams(earlier, later)
}

func compareStreams(before, after io.Reader) (relation, error) {
	beforeBlock := blocks.Get().(*block)
	defer blocks.Put(beforeBlock)
	afterBlock := blocks.Get().(*block)
	defer blocks.Put(afterBlock)
	for {
		was, now, err := readBoth(before, after, beforeBlock, afterBlock)
		if err != nil {
			return different, err
		}
		switch {
		case !bytes.HasPrefix(now, was):
			return different, nil
		case len(now) > len(was):
			return extended, nil
		case len(was) < blockSize:
			return equal, nil
		}
	}
}

// readBoth reads the next block of each file. One that is not full is the file's last.
func readBoth(a, b io.Reader, blockA, blockB *block) (dataA, dataB []byte, err error) {
	sizeA, errA := a.Read(blockA[:])
	sizeB, errB := b.Read(blockB[:])
	// A regular file's read falls short only at its end. Two that do so alike need no further read to confirm it,
	// which saves a quarter of the system calls for small notes.
	if sizeA != sizeB || errA != nil || errB != nil {
		sizeA, errA = blockA.fill(a, sizeA, errA)
		sizeB, errB = blockB.fill(b, sizeB, errB)
	}
	return blockA[:sizeA], blockB[:sizeB], errors.Join(errA, errB)
}

// fill goes on from the result of a first read, until the block is full or the file ends.
func (b *block) fill(from io.Reader, size int, err error) (int, error) {
	for err == nil && size < blockSize {
		var more int
		more, err = from.Read(b[size:])
		size += more
	}
	if errors.Is(err, io.EOF) {
		return size, nil
	}
	return size, err
}
