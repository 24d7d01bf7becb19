package proof

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/sandbox"
)

// memory is the name under which a pass is remembered. It is a hash of all that could change the result.
type memory string

// passedNow holds this process's passes, so that one command proves a set-up once even with no cache.
var passedNow sync.Map

func memoryOf(workspace *adapter.Workspace) memory {
	self, _ := os.Executable()
	machine, _ := os.Hostname() // Several can share a home folder.
	landlock, _ := sandbox.Version()
	facts := []string{
		Name(workspace), stamp(workspace.Program()), stamp(self), machine,
		workspace.Sandbox, fmt.Sprint(landlock, workspace.EnclosesAll, workspace.Unwatched, workspace.Readable),
		filepath.Dir(workspace.Dir()),
		// With no SHELL, or one that it does not know, a CLI takes one that is installed.
		stamp(os.Getenv("SHELL")), stamp("zsh"), stamp("bash"),
	}
	return memory(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", facts))))
}

// stamp changes when a program is installed, replaced or edited.
func stamp(program string) string {
	file, _ := exec.LookPath(program)
	file, _ = filepath.EvalSymlinks(file)
	info, err := os.Stat(file)
	if err != nil || info.IsDir() {
		return program
	}
	return fmt.Sprint(file, " ", info.Size(), " ", info.ModTime().UnixNano())
}

func cacheFolder() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "migrate", "proofs"), err
}

func makeCache() (string, error) {
	folder, err := cacheFolder()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	return filepath.Abs(folder)
}

func (m memory) hasPass() bool {
	if _, passed := passedNow.Load(m); passed {
		return true
	}
	folder, err := cacheFolder()
	if err == nil {
		_, err = os.Stat(filepath.Join(folder, string(m)))
	}
	return err == nil
}

// keep remembers a pass, or forgets an earlier one. A cache that cannot be written only means another proof.
func (m memory) keep(passed bool) {
	if passed {
		passedNow.Store(m, true)
	}
	folder, err := makeCache()
	if err != nil {
		return
	}
	file := filepath.Join(folder, string(m))
	if passed {
		_ = os.WriteFile(file, nil, 0o600)
	} else {
		_ = os.Remove(file)
	}
}
