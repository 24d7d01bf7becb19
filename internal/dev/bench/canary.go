//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

func (b *bench) canary() {
	notes := largeVault * b.scale
	b.writeVault("vault", notes)
	b.runSmallestGate()
	b.measureFirstCopies(notes)

	begin := []string{b.migrate, "canary", "--dir", "state", "begin", "A task"}
	end := []string{b.migrate, "canary", "--dir", "state", "end", "--outcome", "complete"}
	edits := 0
	editNote := func() {
		edits++
		b.write("vault/notes/edited.md", fmt.Sprintln("Edit", edits))
	}

	firstSize := b.sizeOf("state")
	b.measure(work{
		name:   fmt.Sprintf("canary begin, %d files", notes),
		target: "1 s, 100 MiB",
		runs:   5,
		before: func() {
			editNote()
			b.run(end...)
		},
		command: begin,
	})
	b.run(end...)
	b.measure(work{
		name:   fmt.Sprintf("canary end, %d files", notes),
		target: "1 s, 100 MiB",
		runs:   5,
		before: func() {
			b.run(begin...)
			editNote()
		},
		command: end,
	})
	fmt.Fprintf(b.table, "canary state, grown by %d tasks of one edit\t-\t-\t-\t-\t%d KiB, from %d MiB\n",
		edits, (b.sizeOf("state")-firstSize)>>10, firstSize>>20)
}

// measureFirstCopies times start, which makes the copies, together with the first begin. It leaves that task open.
func (b *bench) measureFirstCopies(notes int) {
	const startAndBegin = `"$0" canary --dir state start --run run --vault vault && "$0" canary --dir state begin First`
	b.measure(work{
		name:   fmt.Sprintf("canary start and first begin, %d files", notes),
		target: "2",
		runs:   3,
		before: func() {
			must(os.RemoveAll(filepath.Join(b.dir, "state")))
			must(os.RemoveAll(filepath.Join(b.dir, "copy")))
			syscall.Sync()
		},
		command:  []string{"sh", "-c", startAndBegin, b.migrate},
		baseline: []string{"cp", "-a", "vault", "copy"},
	})
}

// sizeOf adds up the bytes of the files in a folder.
func (b *bench) sizeOf(dir string) (size int64) {
	must(filepath.WalkDir(filepath.Join(b.dir, dir), func(_ string, item fs.DirEntry, err error) error {
		if err != nil || item.IsDir() {
			return err
		}
		info, err := item.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	return size
}

// runSmallestGate gives a canary a promotion to start from.
func (b *bench) runSmallestGate() {
	b.write("suite/note/fixture.json",
		`{"id": "note", "title": "", "prompt": "Write.", "expected": {"required_changed_paths": ["note.md"]}}`)
	b.write("suite/note/initial/index.md", "")
	b.run(b.migrate, "gate", "--harness", "command", "--command", "echo >note.md", "--incumbent", "a", "--candidate", "b",
		"--fixtures", "suite", "--out", "run", "--sandbox", "off")
}
