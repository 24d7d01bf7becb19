//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/vaultgate/migrate/schemas"
)

// largeVault is how many notes a large vault has, at a scale of 1.
const largeVault = 60_000

// newRandom gives the same numbers every time.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func (b *bench) write(name, content string) {
	path := filepath.Join(b.dir, name)
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(path, []byte(content), 0o644))
}

func (b *bench) store(name string, document schemas.Document) {
	data, err := schemas.Encode(document)
	must(err)
	b.write(name, string(data))
}

// writeVault writes notes of 200 bytes to 4 KB, a hundred to a folder. One in ten is a Daily Note.
// Each links to the three that follow it.
func (b *bench) writeVault(dir string, notes int) {
	random := newRandom()
	for i := range notes {
		top := "notes"
		if i < notes/10 {
			top = "daily"
		}
		name := fmt.Sprintf("%s/%s/%04d/note-%06d.md", dir, top, i/100, i)
		body := strings.Repeat("A line of a note.\n\n\n", 10+random.IntN(190))
		links := fmt.Sprintf("[[note-%06d]], [[note-%06d|this]] and [that](note-%06d.md)", i+1, i+2, i+3)
		b.write(name, fmt.Sprintf("# Note %d\n\nSee %s.\n\n%s", i, links, body))
	}
}
