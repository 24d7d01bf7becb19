package codex

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// sandboxConfig is what a config.toml says of the CLI's sandbox: a mode, or else the name of a profile.
type sandboxConfig struct {
	Mode           string `toml:"sandbox_mode"`
	WorkspaceWrite struct {
		Roots    []string `toml:"writable_roots"`
		Network  bool     `toml:"network_access"`
		NoTmpdir bool     `toml:"exclude_tmpdir_env_var"`
	} `toml:"sandbox_workspace_write"`

	Profile  string             `toml:"default_permissions"`
	Profiles map[string]profile `toml:"permissions"`
}

type profile struct {
	Extends string `toml:"extends"`
	// Files gives each path an access, or a table of them for the paths below it.
	Files   map[string]toml.Primitive `toml:"filesystem"`
	Network struct {
		Enabled *bool `toml:"enabled"`
	} `toml:"network"`
}

// The CLI's names for some places in a profile.
const (
	vaultPlace = ":workspace_roots"
	rootPlace  = ":root"
	tempPlace  = ":tmpdir"
)

// limits are a vault's own sandbox rules. They can only take away from what a trial may do.
type limits struct {
	// places gives the access to each of the CLI's named places, and to each full path.
	places table
	// inVault gives the access to paths and patterns from the vault's root, which is ".".
	inVault table
	network bool
}

// limitsOf gives nil for a vault whose settings take nothing away.
func limitsOf(own config, vault tree.Tree) (*limits, error) {
	found, err := own.limits()
	if err == nil && found != nil {
		err = found.checkFullPaths(vault)
	}
	if err != nil {
		return nil, stream.Faultf(adapter.Fatal,
			"the sandbox rules in the vault's %s cannot be kept in force: %v", vaultConfigFile, err)
	}
	if found == nil || found.allowsAll() {
		return nil, nil
	}
	return found, nil
}

func (c config) limits() (*limits, error) {
	switch {
	case c.Profile != "":
		return c.profileLimits(c.Profile, nil)
	case c.Mode == "read-only":
		return c.profileLimits(":read-only", nil)
	case c.Mode != "workspace-write":
		return nil, nil
	}
	found := workspaceLimits()
	found.network = c.WorkspaceWrite.Network
	if c.WorkspaceWrite.NoTmpdir {
		delete(found.places, tempPlace)
	}
	for _, root := range c.WorkspaceWrite.Roots {
		if name := path.Base(root); slices.Contains(guardedFolders, name) {
			found.inVault[name] = mayWrite
		}
	}
	return found, nil
}

func workspaceLimits() *limits {
	return &limits{places: table{rootPlace: mayRead, tempPlace: mayWrite}, inVault: table{".": mayWrite}}
}

// profileLimits lays a profile over those that it extends. Heirs are the profiles that led to it.
func (c config) profileLimits(name string, heirs []string) (*limits, error) {
	switch name {
	case "":
		return &limits{places: table{}, inVault: table{}}, nil
	case ":read-only":
		return &limits{places: table{rootPlace: mayRead}, inVault: table{}}, nil
	case ":workspace":
		return workspaceLimits(), nil
	case ":danger-full-access":
		return &limits{places: table{rootPlace: mayWrite}, inVault: table{}, network: true}, nil
	}
	own, isDefined := c.Profiles[name]
	if !isDefined || slices.Contains(heirs, name) {
		return nil, fmt.Errorf("the profile %q is not defined there, or extends itself; define it in that file", name)
	}
	found, err := c.profileLimits(own.Extends, append(heirs, name))
	if err != nil {
		return nil, err
	}
	if own.Network.Enabled != nil {
		found.network = *own.Network.Enabled
	}
	for place, value := range own.Files {
		var access string
		below := map[string]string{}
		if c.decoder.PrimitiveDecode(value, &access) == nil {
			below["."] = access
		} else {
			_ = c.decoder.PrimitiveDecode(value, &below) // Anything else, such as a depth, names no path.
		}
		for name, access := range below {
			if err := found.add(place, name, access); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

var accesses = map[string]string{"read": mayRead, "write": mayWrite, "deny": denied, "none": denied}

func (l *limits) add(place, name, word string) error {
	access, isKnown := accesses[word]
	switch {
	case !isKnown:
		return fmt.Errorf("%q is no access; use read, write or deny", word)
	case !filepath.IsLocal(name):
		return fmt.Errorf("%q leads out of %s; take it out", name, place)
	case place == vaultPlace || place == ":project_roots":
		l.inVault[path.Clean(name)] = access
	default:
		l.places[path.Join(place, name)] = access
	}
	return nil
}

// rootAccess is the access to whatever in the vault no rule names.
func (l *limits) rootAccess() string {
	return cmp.Or(l.inVault["."], l.places[rootPlace], l.places["/"], denied)
}

func (l *limits) allowsAll() bool {
	takesAway := func(access string) bool { return access != mayWrite }
	return l.places[rootPlace] == mayWrite && !slices.ContainsFunc(slices.Collect(maps.Values(l.inVault)), takesAway)
}

// checkFullPaths refuses a rule that seems to name the user's vault by its full path, which a copy does not have.
func (l *limits) checkFullPaths(vault tree.Tree) error {
	isWritable := l.rootAccess() == mayWrite || slices.Contains(slices.Collect(maps.Values(l.inVault)), mayWrite)
	for _, place := range slices.Sorted(maps.Keys(l.places)) {
		if strings.HasPrefix(place, ":") {
			continue
		}
		mayHoldVault := l.inVault["."] == "" && (l.rootAccess() == denied || l.places[place] == mayWrite && !isWritable)
		if mayHoldVault || endsInVault(place, vault) {
			return errors.New(quote(place) + " is a full path, and a trial works on a copy elsewhere; " +
				"name the vault and its folders under " + quote(vaultPlace))
		}
	}
	return nil
}

// endsInVault reports whether the last parts of a path or a pattern name something in the vault.
func endsInVault(place string, vault tree.Tree) bool {
	const aboveVault = 2 // "~" or the root, and the vault's own name
	parts := strings.Split(strings.TrimRight(place, "/*"), "/")
	for start := aboveVault; start < len(parts); start++ {
		ending := path.Join(parts[start:]...)
		for name := range vault {
			matches, _ := path.Match(ending, name)
			if matches || strings.HasPrefix(name, ending+"/") {
				return true
			}
		}
	}
	return false
}

// narrow takes out of a trial's rules what the vault does not allow.
func (l *limits) narrow(rules table, work string) {
	if l.places[rootPlace] != mayWrite {
		rules["~"] = mayRead
	}
	if l.places[tempPlace] == mayWrite {
		rules[tempPlace] = mayWrite
	}
	vault := table{".": l.rootAccess()}
	for name, access := range l.inVault {
		opensSettings := access == mayWrite && strings.HasPrefix(name+"/", stateFolder+"/")
		if access == denied || !opensSettings && !liesBehindLink(work, name) {
			vault[name] = access
		}
	}
	rules[vaultPlace] = vault.String()
}

// liesBehindLink reports a path that could lead out of the vault.
func liesBehindLink(work, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if isLink(filepath.Join(work, name)) {
			return true
		}
	}
	return false
}

// VaultSandbox implements [adapter.SandboxKeeper].
func (harness) VaultSandbox(vault tree.Tree) (adapter.VaultSandbox, error) {
	own, _ := vaultConfig(vault) // The launch reports what is wrong with it.
	found, err := limitsOf(own, vault)
	if found == nil {
		return adapter.VaultSandbox{}, err
	}
	return adapter.VaultSandbox{File: vaultConfigFile, HasRules: own.hasRules()}, nil
}

// hasRules is false for the mode that any trusted folder has by default.
func (c config) hasRules() bool {
	if c.Profile != "" {
		return c.Profile != ":workspace"
	}
	return c.Mode != "workspace-write"
}

// leavesSandboxToVault reports a turn with no sandbox of ours, in which the vault's rules hold as they stand.
func leavesSandboxToVault(turn adapter.Turn) bool {
	if !turn.Unconfined {
		return false
	}
	own, _ := vaultConfig(turn.Before) // The launch reports what is wrong with it.
	return own.Mode != "" || own.Profile != ""
}

// needsOwnSandbox is the fault of a turn in which a vault's sandbox rules would do nothing.
func needsOwnSandbox() error {
	return stream.Faultf(adapter.Fatal, "the sandbox rules in the vault's %s hold only in the sandbox of codex; "+
		"pass --sandbox harness to use it, or take the rules out of the context", vaultConfigFile)
}
