package claude

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/internal/vault/glob"
)

// sandbox confines the shell. The file tools run outside it, and are confined by [permissions].
//
// Nothing in the vault's own settings can widen it, because the CLI does not trust a folder
// that is new to it, and because AllowEscape is false.
type sandbox struct {
	// Enabled is written even when false, so that the agent cannot turn on a sandbox that would fail inside ours.
	Enabled           bool  `json:"enabled"`
	FailIfUnavailable bool  `json:"failIfUnavailable"`
	AllowEscape       *bool `json:"allowUnsandboxedCommands,omitzero"`
	// AutoApprove lets a command in the sandbox pass over a rule that asks about every command.
	AutoApprove *bool `json:"autoAllowBashIfSandboxed,omitzero"`
	// SharesProc keeps the /proc of the sandbox around it.
	SharesProc bool `json:"enableWeakerNestedSandbox,omitzero"`

	Files       *sandboxFiles       `json:"filesystem,omitzero"`
	Network     *sandboxNetwork     `json:"network,omitzero"`
	Credentials *sandboxCredentials `json:"credentials,omitzero"`
}

type sandboxFiles struct {
	DenyRead []string `json:"denyRead,omitempty"`
	// AllowRead opens paths within DenyRead.
	AllowRead []string `json:"allowRead"`
	// AllowWrite adds to the vault and the CLI's temporary folder.
	AllowWrite []string `json:"allowWrite"`
}

type sandboxNetwork struct {
	AllLocalPorts bool `json:"allowLocalBinding"`
	AllSockets    bool `json:"allowAllUnixSockets"`
	// Ports and Sockets count only on macOS. On Linux, the one way out is to Hosts, through the CLI's proxy.
	Ports   []int    `json:"allowLocalPorts,omitempty"`
	Sockets []string `json:"allowUnixSockets,omitempty"`
	Hosts   []string `json:"allowedDomains,omitempty"`
}

type sandboxCredentials struct {
	Variables []hiddenVariable `json:"envVars"`
}

type hiddenVariable struct {
	Name string `json:"name"`
	Mode string `json:"mode"`
}

func sandboxFor(turn adapter.Turn, vault vaultSettings) sandbox {
	enabled := turn.OwnSandbox || turn.Unconfined && vault.Sandbox.Enabled
	chosen := sandbox{Enabled: enabled, FailIfUnavailable: turn.OwnSandbox || enabled && vault.hasSandboxRules()}
	if turn.Closing {
		chosen.AutoApprove = new(false)
	}
	if !turn.OwnSandbox {
		return chosen
	}
	files := filesFor(turn)
	network := sandboxNetwork{Ports: turn.Reach.Ports, Sockets: withRealPaths(turn.Reach.Sockets...)}
	for _, port := range turn.Reach.Ports {
		network.Hosts = append(network.Hosts, fmt.Sprint("localhost:", port), fmt.Sprint("127.0.0.1:", port))
	}
	var hidden sandboxCredentials
	for _, name := range hiddenVariables(turn) {
		hidden.Variables = append(hidden.Variables, hiddenVariable{Name: name, Mode: "deny"})
	}
	chosen.AllowEscape = new(false)
	chosen.SharesProc = turn.Enclosed
	chosen.Files = &files
	chosen.Network = &network
	chosen.Credentials = &hidden
	return chosen
}

func filesFor(turn adapter.Turn) sandboxFiles {
	files := sandboxFiles{
		DenyRead:   turn.Reach.Closed,
		AllowRead:  reopened(turn),
		AllowWrite: []string{filepath.Join(turn.Home, tallyFolder)},
	}
	if runtime.GOOS == "linux" {
		// Older versions would mount a readable home folder over the vault, which could then not be written.
		files.AllowRead = append(readableWhereClosed(turn), turn.Work, filepath.Join(turn.Home, ".claude"))
		files.AllowWrite = append(files.AllowWrite, filepath.Join(turn.Home, "tmp"))
	}
	return files
}

// reopened lists the trial's home folder, and whatever else may be read within the closed folders.
func reopened(turn adapter.Turn) []string {
	return slices.Concat(withRealPaths(turn.Home), readableWhereClosed(turn))
}

func readableWhereClosed(turn adapter.Turn) []string {
	var paths []string
	for _, path := range withRealPaths(turn.Reach.Readable...) {
		isClosed := slices.ContainsFunc(turn.Reach.Closed, func(folder string) bool { return glob.Under(path, folder) })
		if isClosed {
			paths = append(paths, path)
		}
	}
	return paths
}

// withRealPaths adds the real path of each that leads through a link, as the temporary folder of macOS does.
func withRealPaths(paths ...string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err == nil && !slices.Contains(all, target) {
			all = append(all, target)
		}
	}
	return all
}
