//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func (b *bench) smallEval() {
	// A version manager's shim would make the baseline several times slower than Python itself.
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	must(err)
	// Builds of one version can differ by half, so the ratio means little without this.
	build, err := exec.Command(string(python), "-VV").Output()
	must(err)
	fmt.Fprintf(os.Stderr, "The baseline is %s: %s", python, build)
	b.run(b.migrate, "fixtures", "export", "suite")
	const fixture = "suite/fixtures/complete-wiki-ingest"
	b.measure(work{
		name:   "eval, one small fixture",
		target: "0.33",
		runs:   101,
		command: []string{
			b.migrate, "eval",
			"--fixture", fixture, "--observed", fixture + "/observed-pass.json", "--after", fixture + "/after",
		},
		baseline: []string{string(python), "-c", "import argparse, json, dataclasses, pathlib"},
	})
}

func (b *bench) largeEval() {
	notes := largeVault * b.scale
	b.writeVault("fixture/initial", notes)
	b.evalUnchanged(work{name: fmt.Sprintf("eval, %d unchanged files", notes), target: "0.70, 80 MiB", runs: 9})
}

// renameEval measures the costly case of the damage check, in which every note must be searched for links.
func (b *bench) renameEval() {
	notes := largeVault * b.scale
	b.writeVault("fixture/initial", notes)
	b.write("fixture/fixture.json",
		`{"id": "large", "title": "", "prompt": "Rename.", "expected": {"preserved_paths": ["**"]}}`)
	b.write("trace.json", "{}")
	b.run("cp", "-R", "fixture/initial", "after")
	const folder = "after/daily/0000/"
	b.run("mv", folder+"note-000001.md", folder+"renamed.md")
	linking, err := os.ReadFile(filepath.Join(b.dir, folder, "note-000000.md"))
	must(err)
	b.write(folder+"note-000000.md", strings.ReplaceAll(string(linking), "note-000001", "renamed"))
	b.measure(work{
		name:         fmt.Sprintf("eval, one of %d notes renamed", notes),
		target:       "2, 150 MiB",
		runs:         9,
		command:      b.evalCommand(),
		baseline:     []string{"diff", "-rq", "fixture/initial", "after"},
		baselineExit: 1,
	})
}

func (b *bench) evalCommand() []string {
	return []string{b.migrate, "eval", "--fixture", "fixture", "--observed", "trace.json", "--after", "after"}
}

func (b *bench) attachmentEval() {
	const film = "fixture/initial/film.bin"
	b.write(film, "")
	must(os.Truncate(filepath.Join(b.dir, film), 2<<30))
	b.evalUnchanged(work{name: "eval, one 2 GB attachment", target: "streamed", runs: 3})
}

// evalUnchanged measures the grading of an exact copy of fixture/initial, in which every file is immutable.
func (b *bench) evalUnchanged(w work) {
	b.write("fixture/fixture.json",
		`{"id": "large", "title": "", "prompt": "Wait.", "expected": {"immutable_paths": ["**"]}}`)
	b.write("trace.json", "{}")
	b.run("cp", "-R", "fixture/initial", "after")
	w.command = b.evalCommand()
	w.baseline = []string{"diff", "-rq", "fixture/initial", "after"}
	b.measure(w)
}
