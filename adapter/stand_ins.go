package adapter

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/vaultgate/migrate/adapter/sandbox"
	"github.com/vaultgate/migrate/internal/vault/shell"
)

// A new home folder has no keychain. If a program then stores a secret, macOS raises a dialog that offers to reset it.
const (
	// securityScript answers Claude Code, which goes through the program of that name. 44 means "no such item".
	securityScript = "exit 44"
	// gitSettings empties the list of helpers, in which Apple's and Homebrew's git both name the keychain.
	gitSettings = "[credential]\n\thelper =\n"
)

// mktempScript gives a template to a call that has none. The mktemp of macOS would ignore TMPDIR, and so be refused.
const mktempScript = `prefix=tmp flags=
while getopts :dqut: option; do
	case $option in
	t) prefix=$OPTARG ;;
	[dqu]) flags="$flags -$option" ;;
	*) exec /usr/bin/mktemp "$@" ;;
	esac
done
[ "$OPTIND" -gt $# ] || exec /usr/bin/mktemp "$@"
exec /usr/bin/mktemp $flags "${TMPDIR:-/tmp}/$prefix.XXXXXXXXXX"`

// installStandIns puts scripts first on a trial's PATH, for the programs of macOS that would go outside the trial.
func (w *Workspace) installStandIns() error {
	for name, script := range standIns() {
		if err := writeScript(filepath.Join(w.binDir(), name), script); err != nil {
			return err
		}
	}
	return nil
}

func writeScript(file, script string) error {
	return withoutForks(func() error { return os.WriteFile(file, []byte("#!/bin/sh\n"+script+"\n"), 0o755) })
}

func standIns() map[string]string {
	scripts := map[string]string{}
	if onPath("security") != "" {
		scripts["security"] = securityScript
	}
	if runtime.GOOS == "darwin" && onPath("mktemp") == "/usr/bin/mktemp" {
		scripts["mktemp"] = mktempScript
	}
	for _, name := range sandbox.Shims {
		if behind := sandbox.RealProgram(name); behind != "" && behind != onPath(name) {
			scripts[name] = "exec " + shell.Quote(behind) + ` "$@"`
		}
	}
	return scripts
}

// onPath is empty for a program that is not there.
func onPath(name string) string {
	found, _ := exec.LookPath(name)
	return found
}
