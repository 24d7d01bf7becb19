package codex

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/glob"
)

// profileName must be one that no vault uses, or the CLI would merge the two.
const profileName = "only-this-home-folder"

// What a profile can say of a path, in TOML.
const (
	mayRead  = `"read"`
	mayWrite = `"write"`
	denied   = `"deny"`
)

var sandboxLeavesOpen = []string{
	"every local port, if you allow one",
	"/tmp on macOS, if TMPDIR or a path that you allow lies in it",
}

// openedByMinimal are the folders of ":minimal" that can hold people's files. The last two are macOS's.
var openedByMinimal = []string{"/usr", "/private/tmp", "/private/var/tmp"}

// sandboxSettings has the CLI keep its tools to the turn's reach, and to the vault's own limits if it has any.
// A profile that is named on the command line outranks a vault's sandbox_mode and all that goes with it.
func sandboxSettings(turn adapter.Turn, own *limits) ([]string, error) {
	// On Linux, the CLI cannot deny what does not exist yet.
	err := os.MkdirAll(filepath.Join(turn.Home, logFolder), 0o700)
	if err != nil {
		return nil, err
	}
	network := table{"enabled": "false"}
	proxy := "false"
	if needsProxy(turn.Reach) && (own == nil || own.network) {
		network["enabled"] = "true"
		proxy = proxySettings(turn.Reach).String()
	}
	rules := fileRules(turn)
	if own != nil {
		own.narrow(rules, turn.Work)
	}
	profile := table{"filesystem": rules.String(), "network": network.String()}
	return []string{
		"default_permissions=" + quote(profileName),
		"permissions." + profileName + "=" + profile.String(),
		"features.network_proxy=" + proxy,
	}, nil
}

// fileRules lists all that the CLI's tools may read or write. The longest path that fits decides.
func fileRules(turn adapter.Turn) table {
	rules := table{":minimal": mayRead}
	for _, path := range turn.Reach.Readable {
		// The sandbox has a /proc of its own. The real one shows the CLI's environment, with the key.
		if !glob.Under(path, "/proc") && !looksLikePattern(path) {
			rules[path] = mayRead
		}
	}
	needed := append([]string{turn.Home}, turn.Reach.Readable...)
	for _, folder := range turn.Reach.Closed {
		opened := slices.ContainsFunc(openedByMinimal, func(open string) bool { return glob.Under(folder, open) })
		// Programs fail in a folder that lies in a denied one.
		holdsNeeded := slices.ContainsFunc(needed, func(path string) bool { return glob.Under(path, folder) })
		if opened && !holdsNeeded {
			rules[folder] = denied
		}
	}

	// These start at "~", because the home folder's own path may look like a pattern.
	rules["~"] = mayWrite
	rules["~/"+stateFolder] = mayRead
	// While anything is denied, even a command that a rule allows stays in the sandbox.
	rules["~/"+logFolder] = denied
	if isFile(filepath.Join(turn.Home, stateFolder, loginFile)) {
		rules["~/"+stateFolder+"/"+loginFile] = denied
	}

	rules[vaultPlace] = vaultRules(turn.Work).String()
	return rules
}

// guardedFolders are read-only in the CLI's sandbox unless a rule names them.
var guardedFolders = []string{".git", ".agents"}

// vaultRules reopens the guardedFolders.
// The vault's .codex stays read-only, since hooks run outside the sandbox.
func vaultRules(work string) table {
	vault := table{".": mayWrite}
	for _, name := range guardedFolders {
		// On macOS, no command starts if a writable folder is a link.
		if !isLink(filepath.Join(work, name)) {
			vault[name] = mayWrite
		}
	}
	return vault
}

// needsProxy reports whether anything is to be let through. Only the CLI's proxy can do that and keep out the rest.
func needsProxy(reach adapter.Reach) bool { return len(reach.Ports)+len(reach.Sockets) > 0 }

func proxySettings(reach adapter.Reach) table {
	hosts := table{}
	if len(reach.Ports) > 0 { // The proxy tells hosts apart, but not ports.
		hosts = table{"localhost": `"allow"`, "127.0.0.1": `"allow"`, "::1": `"allow"`}
	}
	sockets := table{}
	for _, path := range reach.Sockets {
		sockets[path] = `"allow"`
	}
	return table{
		"enabled":              "true",
		"domains":              hosts.String(),
		"unix_sockets":         sockets.String(),
		"allow_local_binding":  "false",
		"allow_upstream_proxy": "false",
	}
}

// checkProxy refuses a vault whose own settings for the proxy would be merged with ours.
func checkProxy(turn adapter.Turn, work config) error {
	if !needsProxy(turn.Reach) || !work.tunesProxy {
		return nil
	}
	return stream.Faultf(adapter.Fatal, "features.network_proxy in the vault's %s could open more than you allowed; "+
		"take it out, or allow no port or socket", vaultConfigFile)
}

// looksLikePattern reports a path that the CLI would refuse to open.
func looksLikePattern(path string) bool { return strings.ContainsAny(path, "*?[]") }

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
