// Package textfile reads the small files that people write. It refuses what it cannot read whole, and guesses no encoding.
package textfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/text/prose"
)

const pipeWait = 2 * time.Second

// Open is [os.Open], except that it gives up on a pipe to which nobody comes to write.
func Open(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return os.Open(path)
	}
	var file *os.File
	opened := make(chan error, 1)
	go func() {
		var err error
		file, err = os.Open(path)
		opened <- err
	}()
	select {
	case err := <-opened:
		return file, err
	case <-time.After(pipeWait):
		return nil, fmt.Errorf("%s: not a regular file, and nothing writes to it", path)
	}
}

// Bytes reads a file of at most that many MiB.
func Bytes(path string, mostMiB int64) ([]byte, error) {
	tooLarge := fmt.Errorf("%s: larger than the limit of %d MiB", path, mostMiB)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: not a regular file", path)
	} else if err == nil && info.Size() > mostMiB<<20 {
		return nil, tooLarge
	}
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, mostMiB<<20+1))
	if int64(len(data)) > mostMiB<<20 {
		return nil, tooLarge
	}
	return data, err
}

// Decode takes UTF-8, or UTF-16 with a byte order mark. A NUL gives away UTF-16 without one.
func Decode(name string, data []byte) (string, error) {
	text, number := prose.Decode(data), 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("%s:%d: not UTF-8 text; save the file as UTF-8", name, number)
		}
	}
	return text, nil
}
