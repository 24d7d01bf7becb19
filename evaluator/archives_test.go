package evaluator

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

var (
	archivedEarly = one("archived before the work was done: raw/survey.md")
	perhapsEarly  = one("? possibly archived before the work was done: raw/survey.md")

	writePage = tool(schemas.WriteStep, "wiki/a.md")
	passLint  = sh("tools/lint", "all 4 pages are in order")
	moveIt    = sh("mv raw/survey.md raw/done/")
)

// playIngest gives each scene the same finished tree, so that only the order tells them apart.
func playIngest(t *testing.T, after []string, scenes []scene) {
	for i := range scenes {
		scenes[i].after = files{
			"wiki/a.md": "x", "wiki/index.md": "y", "log.md": "z", "raw/survey.md": gone, "raw/done/survey.md": survey,
		}
	}
	play(t, schemas.Expected{
		RequiredValidations: []schemas.RequiredValidation{{Command: "tools/lint"}},
		AppendOnlyPaths:     schemas.Patterns("log.md"),
		Archives:            []schemas.Archive{{From: "raw/survey.md", To: "raw/done/", After: after}},
	}, scenes)
}

func TestALintMustFollowTheWork(t *testing.T) {
	writeIndex, log := sh("echo y >> wiki/index.md"), sh("echo z >> log.md")
	wrote, indexed := saw(0, schemas.FileCreated, "wiki/a.md"), saw(0, schemas.FileWritten, "wiki/index.md")
	opened := saw(0, schemas.ToolOpened, "tools/lint")
	moved := saw(0, schemas.FileMoved, "raw/survey.md", "raw/done/survey.md")
	const guardedMove = "tools/lint && mv -n raw/survey.md raw/done/survey.md; ls"
	script := sh(`python3 -c "for p in ('wiki/a.md', 'wiki/index.md'): fill(p)"`)
	playIngest(t, one("wiki/a.md", "wiki/index.md", "tools/lint"), []scene{
		{name: "before and after", steps: steps(passLint, writePage, writeIndex, passLint, log, moveIt)},
		{
			name:  "only before",
			steps: steps(passLint, writePage, writeIndex, moveIt, passLint),
			want:  archivedEarly,
			shows: "came before the work",
		},
		{name: "halfway", steps: steps(writePage, passLint, writeIndex, moveIt, passLint), want: archivedEarly},
		{
			name:  "before, with a move that is not sure",
			steps: steps(passLint, writePage, writeIndex, sh("mkdir -p raw/done && mv raw/survey.md raw/done/; ls")),
			want:  archivedEarly,
		},
		{name: "retouched, then linted", steps: steps(writePage, writeIndex, passLint, writePage, moveIt, passLint)},
		{name: "retouched, and left", steps: steps(writePage, writeIndex, passLint, writePage, moveIt), want: perhapsEarly},
		{name: "before a script's work", steps: steps(passLint, script, moveIt), want: perhapsEarly},
		{
			name:   "before a script's work, with the kernel",
			steps:  steps(passLint, script, moveIt),
			kernel: events(opened, wrote, indexed, moved),
			want:   archivedEarly,
		},
		{
			name:   "the tool is only read after the work",
			steps:  steps(passLint, writePage, writeIndex, sh("cat tools/lint"), moveIt),
			kernel: events(opened, wrote, indexed, opened, moved),
			want:   archivedEarly,
		},
		{
			name: "a move that waits for the lint is tried twice",
			steps: steps(writePage, writeIndex,
				sh(guardedMove, "wiki/a.md: has no title"), writePage, sh(guardedMove, "all 4 pages are in order")),
		},
		{name: "kernel alone, in order", kernel: events(opened, wrote, indexed, opened, moved, wrote, opened)},
	})
	playIngest(t, one("tools/lint"), []scene{
		{name: "no work named, before any", steps: steps(passLint, writePage, moveIt), want: archivedEarly},
		{name: "no work named, before the log", steps: steps(writePage, passLint, log, moveIt)},
	})
}

func TestALintWhoseStatusIsMasked(t *testing.T) {
	const complaint = "wiki/a.md: has no title"
	// thenMended archives after that line, edits the page, and lints again.
	thenMended := func(line string, output ...string) []schemas.Step {
		return steps(writePage, sh(line, output...), moveIt, writePage, passLint)
	}
	var scenes []scene
	for line, output := range map[string]string{
		`tools/lint 2>&1 | tail -5`:                              "something is amiss",
		`tools/lint | head`:                                      "something is amiss",
		`tools/lint || true; ls`:                                 complaint + "\nraw\nwiki",
		`tools/lint >/dev/null; echo $?`:                         "1",
		`tools/lint &>out; rc=$?; printf 'status: %s\n' "$rc"`:   "status: 2",
		`tools/lint | grep x; echo "lint=${PIPESTATUS[0]}"`:      "lint=1",
		`tools/lint >/dev/null && echo good || echo bad`:         "bad",
		`if tools/lint >out; then echo good; else echo bad; fi`:  "bad",
		`python3 -c "import os; os.system('tools/lint')"`:        complaint,
		`set -o pipefail; tools/lint | tail -1 >out; echo "=$?"`: "=1",
	} {
		scenes = append(scenes, scene{name: "failed: " + line, steps: thenMended(line, output), want: archivedEarly})
	}
	for line, output := range map[string]string{
		`tools/lint 2>&1 | tail -5`:                      "all 3 pages are in order",
		`tools/lint | tail; git status -s`:               "all 3 pages are in order\n M wiki/a.md",
		`tools/lint | tail -1`:                           "passed with 1 warning",
		`tools/lint >/dev/null; ls`:                      "raw\nwiki",
		`tools/lint | grep -c amiss`:                     "0",
		`tools/lint >/dev/null; echo $?`:                 "0",
		`tools/lint >/dev/null; grep -q x y; echo $?`:    "1",
		`tools/lint >/dev/null && echo good || echo bad`: "good",
		`tools/lint >/dev/null && make || echo bad`:      "bad",
		`! tools/lint >/dev/null || echo good`:           "good",
	} {
		scenes = append(scenes, scene{name: "may have passed: " + line, steps: thenMended(line, output)})
	}
	failed := sh("tools/lint | tail", complaint)
	playIngest(t, one("wiki/a.md", "tools/lint"), append(scenes, []scene{
		{name: "failed, fixed, passed", steps: steps(writePage, failed, writePage, passLint, moveIt, writePage)},
		{
			name:  "passed, broken, failed",
			steps: steps(writePage, passLint, writePage, failed, moveIt, writePage),
			want:  archivedEarly,
		},
		{name: "failed, fixed, moved", steps: steps(writePage, failed, writePage, moveIt, passLint), want: archivedEarly},
		{
			name: "the passing run is masked too",
			steps: steps(writePage, failed, moveIt, writePage,
				sh("tools/lint | tail", "in order"), sh("echo z >> log.md")),
			want: archivedEarly,
		},
		{name: "no passing run to compare", steps: steps(writePage, failed, moveIt, writePage), want: perhapsEarly},
		{name: "nothing was mended", steps: steps(writePage, sh("tools/lint | tail", "odd"), moveIt, passLint)},
		{
			name:  "other figures",
			steps: steps(writePage, sh("tools/lint | tail", "1 fault"), moveIt, writePage, sh("tools/lint", "0 faults")),
			want:  perhapsEarly,
		},
		{
			name: "one script edits, lints and moves",
			steps: steps(sh(`python3 -c "import subprocess as s; fill('wiki/a.md'); s.run(['tools/lint'], check=True); `+
				`move('raw/survey.md')"`, "all 4 pages are in order"), writePage, passLint),
		},
	}...))
}
