//go:build linux || darwin

package process

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// macOS has no setsid program, so this one stands in when it is started with this word.
const setsidWord = "setsid"

// With this word it plays an editor that detaches itself. macOS would hide the environment of its own sleep.
const editorWord = "editor"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == setsidWord {
		_, _ = syscall.Setsid()
		panic(syscall.Exec("/bin/sh", []string{"sh", "-c", os.Args[2]}, os.Environ()))
	}
	if len(os.Args) > 1 && os.Args[1] == editorWord {
		_, _ = syscall.Setsid()
		fmt.Println(os.Getpid())
		_ = os.Stdout.Close()
		time.Sleep(10 * time.Minute)
		return
	}
	m.Run()
}

// territoryBehindALink is a folder with a vault in it, reached as the temporary folder of macOS is.
func territoryBehindALink(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "private/vault"), 0o700))
	must(t, os.Symlink("private", filepath.Join(dir, "link")))
	return filepath.Join(dir, "link")
}

func TestAnOrphanInASessionOfItsOwnIsEnded(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	// Each keeps one sign of whose it is. Only bash can close a descriptor above 9.
	const dropMark = "19<&-"
	for sign, start := range map[string]string{
		"working directory": `"$0" setsid "$1" >/dev/null 2>&1 ` + dropMark,
		"output":            `cd /; "$0" setsid "$1" >"$OLDPWD/log" 2>&1 ` + dropMark,
		"inherited mark":    `cd /; "$0" setsid "$1" >/dev/null 2>&1`,
	} {
		t.Run(sign, func(t *testing.T) {
			territory := territoryBehindALink(t)
			pidFile := filepath.Join(territory, "pid")
			script := "(" + start + ` &); until [ -s "$2" ]; do sleep 0.01; done; cat "$2"`
			var stdout bytes.Buffer
			_, err := Run(t.Context(), Spec{
				Path:      "bash",
				Args:      []string{"-c", script, self, "echo $$ >'" + pidFile + "'; exec /bin/sleep 600", pidFile},
				Dir:       filepath.Join(territory, "vault"),
				Env:       []string{"PATH=" + os.Getenv("PATH"), "HOME=/", "TMPDIR=" + territory + "/tmp"},
				Territory: territory,
				Follow:    true,
				Stdout:    &stdout,
				Stderr:    io.Discard,
				Timeout:   time.Minute,
			})
			must(t, err)
			pid, err := strconv.Atoi(strings.TrimSpace(stdout.String()))
			must(t, err)
			if listProcesses().has(pid) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				t.Error("it is still running")
			}
		})
	}
}

func startSleeper(t *testing.T, dir string) entry {
	t.Helper()
	sleeper := exec.Command("sleep", "600")
	sleeper.Dir = dir
	must(t, sleeper.Start())
	t.Cleanup(func() {
		_ = sleeper.Process.Kill()
		_ = sleeper.Wait()
	})
	found, _ := listProcesses().find(sleeper.Process.Pid)
	if found.parent != os.Getpid() {
		t.Fatalf("our child is listed as %+v", found)
	}
	return found
}

func TestAVisitorToTheTerritoryIsSpared(t *testing.T) {
	territory := territoryBehindALink(t)
	visitor := startSleeper(t, filepath.Join(territory, "vault"))
	KillWithin(territory)
	if !listProcesses().has(visitor.pid) {
		t.Error("it was ended")
	}
}

func TestADetachedProgramIsEndedUnlessItHasAnotherHome(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	for variable, isSpared := range map[string]bool{"HOME=/home/owner": true, "LANG=C": false} {
		territory := territoryBehindALink(t)
		start := exec.Command("/bin/sh", "-c", `"$0" `+editorWord+` 2>/dev/null &`, self)
		start.Dir = filepath.Join(territory, "vault")
		start.Env = []string{variable}
		printed, err := start.Output()
		must(t, err)
		pid, err := strconv.Atoi(strings.TrimSpace(string(printed)))
		must(t, err)

		KillWithin(territory)
		isRunning := listProcesses().has(pid)
		if isRunning {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if isRunning != isSpared {
			t.Errorf("with %s, it is still running: %t", variable, isRunning)
		}
	}
}

func TestOnlyAnOrphanWithNoTerminalUnderItIsAStray(t *testing.T) {
	self := entry{pid: 20, parent: 1, session: 19}
	daemon := entry{pid: 30, parent: 1, session: 30}
	tmux := entry{pid: 40, parent: 1, session: 40}
	shell := entry{pid: 41, parent: 40, session: 41, hasTerminal: true}
	editor := entry{pid: 42, parent: 41, session: 42}
	all := listing{{pid: 1, session: 1}, self, daemon, tmux, shell, editor}
	got := all.only(func(e entry) bool { return all.isStray(e, all.withAncestors(self.pid)) })
	if !slices.Equal(got, listing{daemon}) {
		t.Errorf("got %+v, want only %+v", got, daemon)
	}
}

func TestLsofShowsTheWorkingDirectory(t *testing.T) {
	lsof, err := exec.LookPath("lsof")
	if err != nil {
		t.Skip(err)
	}
	territory := territoryBehindALink(t)
	inside := startSleeper(t, filepath.Join(territory, "vault"))
	outside := startSleeper(t, "/")
	places := askLsof(lsof, listing{inside, outside})
	isInside := func(e entry) bool { return slices.ContainsFunc(places[e.pid], matcherOf(territory)) }
	if !isInside(inside) || isInside(outside) {
		t.Errorf("got %v, want only %d in %s", places, inside.pid, territory)
	}
}

func TestLineageOutlastsParentsAndTakesInNoStranger(t *testing.T) {
	program := entry{pid: 10, parent: 5, session: 10, started: 100}
	shell := entry{pid: 11, parent: 10, session: 11, started: 101}
	other := entry{pid: 12, parent: 10, session: 12, started: 102}
	child := entry{pid: 13, parent: 11, session: 11, started: 103}
	stranger := entry{pid: 14, parent: 5, session: 5, started: 104}
	descendants := newLineage(program.pid)
	descendants.update(listing{program, shell, other, child, stranger})

	childAsDaemon := entry{pid: 13, parent: 1, session: 13, started: 103}
	bornInShellsSession := entry{pid: 15, parent: 1, session: 11, started: 105}
	strangerWithAUsedPid := entry{pid: 12, parent: 1, session: 12, started: 900}
	got := descendants.update(listing{childAsDaemon, bornInShellsSession, stranger, strangerWithAUsedPid})
	if want := (listing{childAsDaemon, bornInShellsSession}); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
