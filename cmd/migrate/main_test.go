package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/fixtures/sample/vaulttool"
	"github.com/vaultgate/migrate/internal/process"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"migrate":          main,
		process.ReaperName: main,
		"dial":             dial,
		"play-proof":       playProof,
		// Under the race detector os.Exit sleeps for a second, and a gate starts this hundreds of times.
		vaulttool.Name: func() { syscall.Exit(vaulttool.Main(os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams("testdata"))
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			if !hasLandlock() {
				env.Setenv("MIGRATE_SANDBOX", "off")
			}
			testdata, _ := filepath.Abs("testdata")
			env.Setenv("TESTDATA", testdata)
			program, err := exec.LookPath("migrate") // For scripts that change PATH.
			env.Setenv("MIGRATE", program)
			env.Setenv("PROGRAMS", filepath.Dir(program))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			return err
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "root":
				return os.Geteuid() == 0 || runtime.GOOS == "windows", nil
			case "landlock":
				return hasLandlock(), nil
			case "wrapper":
				return sandbox.CheckWrapper() == nil, nil
			case "landlock-network":
				version, err := sandbox.Version()
				return err == nil && len(sandbox.LeftOpen(version)) == 0, nil
			}
			return false, errors.New("unknown condition " + name)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":   status,
			"relocate": relocate,
			"listen":   listen,
		},
	}
}

func hasLandlock() bool {
	_, err := sandbox.Version()
	return err == nil
}

// status runs a program and demands an exact exit status, where exec can only tell zero from the rest.
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status CODE PROGRAM [ARG...]")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
