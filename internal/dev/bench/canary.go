//go:build unix

package main

import "fmt"

func (b *bench) canary() {
	notes := largeVault * b.scale
	b.writeVault("vault", notes)
	b.startCanary()

	begin := []string{b.migrate, "canary", "--dir", "state", "begin", "A task"}
	end := []string{b.migrate, "canary", "--dir", "state", "end", "--outcome", "complete"}
	edits := 0
	editNote := func() {
		edits++
		b.write("vault/notes/edited.md", fmt.Sprintln("Edit", edits))
	}

	b.run(begin...)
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
}

// startCanary first runs the smallest gate that passes, since a canary starts from one.
func (b *bench) startCanary() {
	b.write("suite/note/fixture.json",
		`{"id": "note", "title": "", "prompt": "Write.", "expected": {"required_changed_paths": ["note.md"]}}`)
	b.write("suite/note/initial/index.md", "")
	b.run(b.migrate, "gate", "--harness", "command", "--command", "echo >note.md", "--incumbent", "a", "--candidate", "b",
		"--fixtures", "suite", "--out", "run", "--sandbox", "off")
	b.run(b.migrate, "canary", "--dir", "state", "start", "--run", "run", "--vault", "vault")
}
