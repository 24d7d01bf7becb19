package tree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
)

// MaxText is the size of the largest file that is read into memory.
const MaxText = 32 << 20

// ErrTooLarge is returned for a file of more than MaxText bytes.
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB for a file whose text is checked", MaxText>>20)

// Kind is what stands at a path.
type Kind uint8

// The kinds of entry. The zero Entry is Absent.
const (
	Absent Kind = iota
	File
	Folder
	Link
	Special
)

var kindNames = []string{"absent", "file", "folder", "link", "special"}

func (k Kind) String() string { return kindNames[k] }

// kindNamed undoes [Kind.String]. An unknown name gives Absent.
func kindNamed(name string) Kind {
	i := slices.Index(kindNames, name)
	if i < 0 {
		return Absent
	}
	return Kind(i)
}

// Entry is one path of a tree.
type Entry struct {
	Kind Kind
	// Target is a link's text.
	Target string
	source fs.FS
	name   string
}

// FileIn returns an entry for a regular file that is known to be in dir.
func FileIn(dir, name string) Entry { return Entry{Kind: File, source: Dir(dir), name: name} }

// DiskPath gives the entry's path as the disk spells it, or "" if it is not on disk.
func (e Entry) DiskPath() string {
	if dir, onDisk := e.source.(Dir); onDisk {
		return dir.join(e.name)
	}
	return ""
}

// Text returns an entry for a file that exists only in memory.
func Text(content string) Entry {
	return Entry{Kind: File, source: fstest.MapFS{"text": {Data: []byte(content)}}, name: "text"}
}

// Open opens a regular file. Nothing else is ever opened, since a named pipe would block.
func (e Entry) Open() (fs.File, error) {
	if e.Kind != File {
		return nil, errors.New("not a regular file: " + e.name)
	}
	return e.source.Open(e.name)
}

// stream is a quicker Open, for callers that only read from start to end.
func (e Entry) stream(with *opener) (io.ReadCloser, error) {
	if dir, onDisk := e.source.(Dir); onDisk && e.Kind == File {
		return with.open(dir, e.name)
	}
	return e.Open()
}

// WriteTo streams a regular file's bytes.
func (e Entry) WriteTo(w io.Writer) (int64, error) {
	var folder opener
	defer folder.close()
	file, err := e.stream(&folder)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	buffer := blocks.Get().(*block)
	defer blocks.Put(buffer)
	return io.CopyBuffer(w, file, buffer[:])
}

// Sum is the SHA-256 of a regular file's bytes. Any other entry has none, like an empty file.
func (e Entry) Sum() (sum [sha256.Size]byte, err error) {
	hash := sha256.New()
	if e.Kind == File {
		_, err = e.WriteTo(hash)
	}
	return [sha256.Size]byte(hash.Sum(nil)), err
}

// Bytes returns a regular file's content, and nothing for any other entry.
func (e Entry) Bytes() ([]byte, error) {
	if e.Kind != File {
		return nil, nil
	}
	file, err := e.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := textfile.ReadAll(e.name, file, MaxText>>20)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w", e.name, ErrTooLarge)
	}
	return data, err
}

// Text is [Entry.Bytes] as text, without a byte order mark.
func (e Entry) Text() (string, error) {
	data, err := e.Bytes()
	return prose.Decode(data), err
}
