package gemini

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/sandbox"
)

// The CLI's stricter profiles would close its own policy file, and programs that were installed in the
// user's home folder. So a trial gets the usual profile, with rules added that only take away.
const (
	usualName = "permissive-open"
	usualFile = "sandbox-macos-" + usualName + ".sb"
	trialName = "trial"
	trialFile = ".gemini/sandbox-macos-" + trialName + ".sb"
)

// usualProfile reads the profile that lies beside the CLI's script. It is empty where a wrapper hides that folder.
func usualProfile() string {
	script, err := exec.LookPath(program)
	if err != nil {
		return ""
	}
	script, err = filepath.EvalSymlinks(script)
	if err != nil {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(script), usualFile))
	return string(text)
}

func sandboxLeavesOpen() []string {
	if usualProfile() == "" {
		return []string{"reading all of your files", "local ports and sockets"}
	}
	return []string{
		"your macOS cache folder",
		"the sizes and dates of your files",
		"local ports by addresses other than localhost",
	}
}

// installProfile writes the turn's profile into its home folder, and returns the name by which the CLI finds it.
func installProfile(turn adapter.Turn) (string, error) {
	usual := usualProfile()
	if usual == "" {
		return usualName, nil
	}
	home, err := filepath.EvalSymlinks(turn.Home) // Seatbelt matches real paths.
	if err != nil {
		return "", err
	}
	// The CLI fills in these two, and needs them.
	own := []string{`(subpath (param "TMP_DIR"))`, `(subpath (param "CACHE_DIR"))`, sandbox.Subpath(home)}
	readable := slices.Clone(own)
	for _, path := range turn.Reach.Readable {
		readable = append(readable, sandbox.Subpath(path))
	}
	rules := []string{usual}
	for _, folder := range turn.Reach.Closed {
		rules = append(rules, denyExcept("file-read-data", folder, readable))
		// The usual profile lets the agent write to any folder that the vault's settings include.
		rules = append(rules, denyExcept("file-write*", folder, own))
	}
	rules = append(rules, networkRules(turn, home)...)
	return trialName, setup.WriteFiles(turn.Home, map[string]string{trialFile: strings.Join(rules, "\n") + "\n"})
}

func denyExcept(operation, folder string, open []string) string {
	const rule = "(deny %s (require-all %s (require-not (require-any\n  %s))))"
	return fmt.Sprintf(rule, operation, sandbox.Subpath(folder), strings.Join(open, "\n  "))
}

// networkRules close this machine's ports and sockets, and then open those that the trial may use.
// The last match wins.
func networkRules(turn adapter.Turn, home string) []string {
	rules := []string{
		`(deny network-outbound (remote ip "localhost:*"))`,
		`(deny network-outbound (remote unix-socket))`,
		fmt.Sprintf("(allow network-outbound (remote unix-socket %s))", sandbox.Subpath(home)),
	}
	for _, port := range slices.Concat(turn.Reach.ServerPorts, turn.Reach.Ports) {
		rules = append(rules, fmt.Sprintf(`(allow network-outbound (remote ip "localhost:%d"))`, port))
	}
	for _, socket := range slices.Concat([]string{sandbox.ResolverSocket}, turn.Reach.Sockets) {
		realPath, err := filepath.EvalSymlinks(socket)
		if err == nil {
			socket = realPath
		}
		rules = append(rules, sandbox.AllowSocket(socket))
	}
	return rules
}
