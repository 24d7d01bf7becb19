// Package textfile reads the small files that people write, and refuses what it cannot read whole.
// It guesses no encoding, and parses no format.
package textfile

import (
	"errors"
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
	info, err := os.Stat(path)
	if err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return openPipe(path)
	}
	return os.Open(path)
}

func openPipe(path string) (*os.File, error) {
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

// ErrTooLarge is wrapped by the error for input that is past its limit.
var ErrTooLarge = errors.New("larger than the limit")

// ReadAll reads a stream of at most that many MiB. Its errors start with name.
func ReadAll(name string, from io.Reader, mostMiB int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, mostMiB<<20+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if int64(len(data)) > mostMiB<<20 {
		return nil, tooLarge(name, mostMiB)
	}
	return data, nil
}

// Bytes reads a file of at most that many MiB.
func Bytes(path string, mostMiB int64) ([]byte, error) {
	// If Stat fails, Open will say why.
	if info, err := os.Stat(path); err == nil {
		if info.IsDir() {
			return nil, fmt.Errorf("%s: not a regular file", path)
		}
		if info.Size() > mostMiB<<20 {
			return nil, tooLarge(path, mostMiB)
		}
	}
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, file, mostMiB)
}

func tooLarge(name string, mostMiB int64) error {
	return fmt.Errorf("%s: %w of %d MiB", name, ErrTooLarge, mostMiB)
}

// Decode takes UTF-8, or UTF-16 with a byte order mark. A NUL gives away UTF-16 without one.
func Decode(name string, data []byte) (string, error) {
	text := prose.Decode(data)
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("%s:%d: not UTF-8 text; save the file as UTF-8", name, number)
		}
	}
	return text, nil
}
