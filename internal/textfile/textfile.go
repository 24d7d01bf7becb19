// Package textfile reads the small files that people write. It refuses what it cannot read whole, and guesses no encoding.
package textfile

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/vaultgate/migrate/internal/prose"
)

// Bytes reads a regular file of at most that many MiB. It looks first, since opening a pipe would block.
func Bytes(path string, mostMiB int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > mostMiB<<20:
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, mostMiB)
	}
	return os.ReadFile(path)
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
