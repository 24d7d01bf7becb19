//go:build realcli

package realcli

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/dev/modelserver"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

const dummyKey = "dummy-key-for-the-scripted-server"

func TestMain(m *testing.M) {
	if err := onlyLoopback(); err != nil {
		fmt.Fprintf(os.Stderr, "refusing to start agent CLIs: %v; run .ci/realcli\n", err)
		os.Exit(2)
	}
	m.Run()
}

func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, device := range interfaces {
		if device.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("there is a network interface %s", device.Name)
		}
	}
	return err
}

// setUpEnv passes on what .ci/realcli chose: the CLIs, the shell and the sandbox.
func setUpEnv() []string {
	var env []string
	for _, name := range []string{"PATH", "SHELL", adapter.SandboxVariable} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env
}

// likeAMac reports whether trials have only the CLI's own sandbox, and no kernel evidence.
func likeAMac() bool { return os.Getenv(adapter.SandboxVariable) == adapter.OwnSandbox }

// shortTempDir leaves room for the sockets of Claude Code's sandbox, whose paths may have only about a hundred bytes.
func shortTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "") //nolint:usetesting // That one holds the test's name.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tree.Remove(dir) })
	return dir
}

// files maps paths to their text.
type files map[string]string

func (f files) with(more files) files {
	all := files{}
	maps.Copy(all, f)
	maps.Copy(all, more)
	return all
}

func (f files) write(t testing.TB, dir string) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// run waits for a command that may well exit non-zero.
func run(t *testing.T, command *exec.Cmd) (stdout, stderr *bytes.Buffer, exitCode int) {
	t.Helper()
	stdout, stderr = new(bytes.Buffer), new(bytes.Buffer)
	command.Stdout, command.Stderr = stdout, stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return stdout, stderr, command.ProcessState.ExitCode()
}

// sent is everything that the CLIs told the server.
func sent(server *modelserver.Server) string {
	var all strings.Builder
	for _, request := range server.Requests() {
		all.WriteString(request.Body)
	}
	return all.String()
}
