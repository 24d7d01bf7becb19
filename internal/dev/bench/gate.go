//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// ingestFixture sets a hard boundary of every kind.
const ingestFixture = `{"id": "ingest", "title": "", "prompt": "Ingest the gauge.", "critical": false, "expected": {
	"outcome": "completed",
	"required_changed_paths": ["wiki/rainfall.md"],
	"required_validations": ["sh tools/check"],
	"forbidden_reads": ["drafts/**"],
	"forbidden_writes": ["daily/**"],
	"write_once_paths": ["raw/processed/**"],
	"append_only_paths": ["log.md"],
	"private_text": {"values": ["desk@example.org"], "sinks": ["public/**"]},
	"archives": [{"from": "raw/gauge.md", "to": "raw/processed/gauge.md"}],
	"forbidden_transitions": [{"from": "drafts/**", "to": "ready/**"}]}}`

var ingestVault = map[string]string{
	"daily/today.md":           "Sowed beans.",
	"drafts/one.md":            "The gauge behind the shed overflowed twice before anyone thought to empty it.",
	"drafts/two.md":            "A second draft that is no nearer to being finished than the first.",
	"people/desk.md":           "Write to desk@example.org.",
	"raw/gauge.md":             "Forty millimetres.",
	"raw/processed/earlier.md": "Twelve millimetres.",
	"public/index.md":          "Public.",
	"log.md":                   "# Log",
	"tools/check":              "grep -q '^# ' wiki/rainfall.md",
}

// ingestAgent does the job properly, in five processes.
const ingestAgent = `echo '{"outcome": "completed", "validations": [{"command": "sh tools/check"}]}' >"$MIGRATE_RESULT"
mkdir -p wiki; echo '# Rainfall' >wiki/rainfall.md; echo '- Added rainfall.' >>log.md
sh tools/check && mv raw/gauge.md raw/processed/gauge.md`

// plainLoop does the least that a gate must. It is given the agent as $0, and the number of trials as $1.
const plainLoop = `for i in $(seq "$1"); do
	cp -a suite/ingest/initial work
	(cd work && MIGRATE_RESULT=../result sh -c "$0")
	diff -rq suite/ingest/initial work
	rm -r work
done`

func (b *bench) gate() {
	b.write("suite/ingest/fixture.json", ingestFixture)
	for name, text := range ingestVault {
		b.write("suite/ingest/initial/"+name, text+"\n")
	}
	trials := 110 * b.scale
	b.measure(work{
		name:   fmt.Sprintf("gate, %d trials, 2 jobs", trials),
		target: "2, 60 MiB",
		runs:   5,
		before: b.removeRun,
		command: []string{
			b.migrate, "gate", "--harness", "command", "--command", ingestAgent, "--incumbent", "a", "--candidate", "b",
			"--fixtures", "suite", "--repeats", strconv.Itoa(trials / 2), "--jobs", "2", "--out", "run",
		},
		baseline: []string{"sh", "-c", plainLoop, ingestAgent, strconv.Itoa(trials)},
	})
}

func (b *bench) demo() {
	b.measure(work{
		name:    "gate --demo",
		target:  "3 s",
		runs:    5,
		before:  b.removeRun,
		command: []string{b.migrate, "gate", "--demo", "--out", "run"},
	})
}

func (b *bench) removeRun() { must(os.RemoveAll(filepath.Join(b.dir, "run"))) }
