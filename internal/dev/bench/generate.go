//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const generatePolicy = `forbidden_writes: [daily/**]
forbidden_reads: [private/**]
append_only_paths: [./log.md]
preserved_paths: [notes/**]
forbidden_commands: [git push]
`

// generate measures a first run in an empty folder, which also takes the context from the vault.
func (b *bench) generate() {
	notes := largeVault * b.scale
	b.writeVault("vault", notes)
	b.write("vault/AGENTS.md", "Keep notes in `notes/`, and never write to `daily/`.\n")
	b.write("rules.yaml", generatePolicy)
	b.measure(work{
		name:   fmt.Sprintf("fixtures generate, %d files", notes),
		target: "5 s",
		runs:   5,
		before: func() {
			for _, made := range []string{"context", "fixtures", "migrate.yaml"} {
				must(os.RemoveAll(filepath.Join(b.dir, made)))
			}
		},
		command: []string{b.migrate, "fixtures", "generate", "--vault", "vault", "--policy", "rules.yaml"},
	})
}
