package main

// TestManual keeps the manual true. `go test ./cmd/migrate -run Manual/gate` tests docs/gate.md.
//
// On a page:
//   - An `sh` block that is directly followed by a `text` block is run, and the text must be all that it prints, on
//     stdout and stderr together. In RUNBOOK.md the other `sh` blocks are run too.
//   - In the text, a line `...` stands for any lines, and `...` within a line for any text. The home folder is `~`.
//     Leave out in this way whatever differs between systems, such as the lines that name the sandbox or the evidence.
//     `MIGRATE_SANDBOX=off go test` shows whether a page passes without the sandbox.
//   - A command that does not exit 0 ends in `# exit N`. For a block's last command, `sh exit=N` after the opening
//     fence says the same unseen. Prefer that where readers will paste, since zsh takes a pasted comment for arguments.
//   - `<!-- run: COMMAND -->` runs a step that the reader does not type, such as a week of work.
//   - A page under docs/ has an example before its first `##` heading, and every link and anchor resolves.
//
// A page's blocks run in order in one shell, which starts in a fresh home folder with ~/bin on its PATH. Two archives
// in testdata/manual set it up: home.txtar, which all pages share, and then PAGE.txtar, if there is one. An archive's
// files are written into the home folder, and its comment is shell code that runs before the page's. There, $REPO is
// the root of this repository.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const repository = "../.."

// pagesForDevelopers need not open with an example.
var pagesForDevelopers = []string{"architecture", "speed"}

func TestManual(t *testing.T) {
	for _, path := range manualPaths(t) {
		t.Run(pageName(path), func(t *testing.T) {
			t.Parallel()
			page := readManualPage(t, path)
			for _, link := range page.links {
				checkLink(t, path, link)
			}
			isForUsers := filepath.Base(filepath.Dir(path)) == "docs" && !slices.Contains(pagesForDevelopers, page.name)
			if isForUsers && !page.opensWithExample {
				t.Error("the page has no command with its output before its first ## heading")
			}
			if len(page.steps) > 0 {
				followPage(t, page)
			}
		})
	}
}

// The real CLIs are tested with the settings on the hooks page, so the runbook's must be the same.
func TestTheRunbookHasTheTestedHookSettings(t *testing.T) {
	runbook := readFile(t, filepath.Join(repository, "RUNBOOK.md"))
	settings := regexp.MustCompile(`(?s)\{"hooks".*?\}\]\}\]\}\}`).FindAll(runbook, -1)
	if len(settings) == 0 {
		t.Fatal("the runbook has no hook settings")
	}
	hooksPage := readFile(t, filepath.Join(repository, "docs", "hooks.md"))
	for _, setting := range settings {
		if !bytes.Contains(hooksPage, setting) {
			t.Errorf("docs/hooks.md does not have %s", setting)
		}
	}
}

func manualPaths(t *testing.T) []string {
	t.Helper()
	var paths []string
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		found, err := filepath.Glob(filepath.Join(repository, pattern))
		if len(found) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		paths = append(paths, found...)
	}
	return paths
}

// followPage does what the page tells its reader to do, and compares what each step prints with what the page shows.
func followPage(t *testing.T, page manualPage) {
	t.Helper()
	// On a Mac the temporary folder is behind a link, and commands print the real path.
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	outputs := t.TempDir()
	outputOf := func(step int) string { return filepath.Join(outputs, strconv.Itoa(step)) }

	setUp := unpackSetUp(t, "home", home) + unpackSetUp(t, page.name, home)
	script := "set -e\n" + setUp
	for i, step := range page.steps {
		script += fmt.Sprintf("exec >'%s' 2>&1\n%s\n", outputOf(i), demandExitStatuses(step.commands))
	}
	shell := exec.Command("sh", "-c", script)
	shell.Dir = home
	shell.Env = readersEnvironment(t, home)
	setUpOutput, stopped := shell.CombinedOutput()

	lastWords := "in the set-up, which printed:\n" + string(setUpOutput)
	for i, step := range page.steps {
		output, err := os.ReadFile(outputOf(i))
		if err != nil {
			break // The shell stopped before this step.
		}
		printed := strings.ReplaceAll(string(output), home, "~")
		lastWords = fmt.Sprintf("at line %d:\n%s\nwhich printed:\n%s", step.line, step.commands, printed)
		if step.shown == "" {
			continue
		}
		if err := compareOutput(step.shown, printed); err != nil {
			t.Errorf("%v, %s", err, lastWords)
		}
	}
	if stopped != nil {
		t.Errorf("the shell stopped with %v, %s", stopped, lastWords)
	}
}

// unpackSetUp writes an archive's files into the home folder, and returns its shell code.
func unpackSetUp(t *testing.T, name, home string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "manual", name+".txtar"))
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		mode := fs.FileMode(0o644)
		if bytes.HasPrefix(file.Data, []byte("#!")) {
			mode = 0o755
		}
		path := filepath.Join(home, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Data, mode); err != nil {
			t.Fatal(err)
		}
	}
	return demandExitStatuses(string(archive.Comment))
}

var exitComment = regexp.MustCompile(`(?m) +# exit (\d+)$`)

// demandExitStatuses turns each "# exit N" into code that stops the shell unless the command ends with that status.
func demandExitStatuses(commands string) string {
	const check = ` && got=0 || got=$$?; [ $$got = $1 ] || { echo "(exit $$got, and the page says $1)"; exit 1; }`
	return exitComment.ReplaceAllString(commands, check)
}

// readersEnvironment has nothing of the developer's own, so no real agent or key can be reached.
func readersEnvironment(t *testing.T, home string) []string {
	t.Helper()
	migrate, err := exec.LookPath("migrate")
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.Abs(repository)
	if err != nil {
		t.Fatal(err)
	}
	environment := []string{
		"HOME=" + home,
		"PATH=" + home + "/bin:" + filepath.Dir(migrate) + ":/usr/bin:/bin",
		"REPO=" + root,
		"GORACE=atexit_sleep_ms=0",
		"ANTHROPIC_API_KEY=dummy-key",
		"MIGRATE_NOW=2030-01-07T09:00:00Z",
		"TZ=UTC",
	}
	if !hasLandlock() || os.Getenv("MIGRATE_SANDBOX") == "off" {
		environment = append(environment, "MIGRATE_SANDBOX=off")
	}
	return environment
}
