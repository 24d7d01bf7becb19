package sandbox

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Shims are the programs in the /usr/bin of macOS that vaults use, and that only start Apple's developer tools.
// Each keeps a cache in the user's temporary folder, and complains in a sandbox.
var Shims = []string{"git", "python3", "pip3", "make"}

// developerFolder is empty if those tools are not installed. A shim would then raise a dialog that offers them.
var developerFolder = sync.OnceValue(func() string {
	folder, _ := exec.Command("/usr/bin/xcode-select", "--print-path").Output()
	return strings.TrimSpace(string(folder))
})

// RealProgram finds a program on PATH, and looks behind it if it is one of [Shims]. It is empty if there is none.
func RealProgram(name string) string {
	found, err := exec.LookPath(name)
	if err != nil {
		return ""
	}
	if runtime.GOOS != "darwin" || filepath.Dir(found) != "/usr/bin" || !slices.Contains(Shims, name) {
		return found
	}
	behind := filepath.Join(developerFolder(), "usr/bin", name)
	if developerFolder() == "" || !isProgram(behind) {
		return ""
	}
	return behind
}
