package claude

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"runtime"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// routeLayer is what a settings file says of the route.
type routeLayer struct {
	Env            map[string]variableValue `json:"env"`
	KeyHelper      string                   `json:"apiKeyHelper"`
	AWSExport      string                   `json:"awsCredentialExport"`
	ModelOverrides map[string]string        `json:"modelOverrides"`
}

func (l routeLayer) variables() map[string]string {
	variables := map[string]string{}
	for name, value := range l.Env {
		variables[name] = string(value)
	}
	return variables
}

// homeSetUp is what the user's own CLI would go by in a vault.
type homeSetUp struct {
	// own has the user's variables and those of their settings. Only these may steer what runs outside a trial.
	own *adapter.User
	// all has the vault's too.
	all *adapter.User
	// users and vaults are the settings of each.
	users, vaults routeLayer
}

// readSetUp stacks the layers as the CLI does: the environment, the user's settings, the vault's, the administrator's.
func readSetUp(user *adapter.User, vault tree.Tree) (homeSetUp, error) {
	moved := user.Env["CLAUDE_CONFIG_DIR"]
	var setUp homeSetUp
	var managed routeLayer
	err := errors.Join(
		userconfig.JSON(user, filepath.Join(cmp.Or(moved, user.Home()), ".claude.json"), &setUp.users),
		userconfig.JSON(user, filepath.Join(cmp.Or(moved, user.Home()+"/.claude"), "settings.json"), &setUp.users),
		userconfig.JSON(user, managedSettingsFile(), &setUp.users),
		userconfig.JSON(user, managedSettingsFile(), &managed),
	)
	if err != nil {
		return homeSetUp{}, err
	}
	err = decodeVaultFile(vault, vaultSettingsFile, &setUp.vaults)
	if err != nil && !errors.Is(err, vaultconfig.ErrLeavesVault) {
		return homeSetUp{}, unreadable(vaultSettingsFile, err)
	}
	above := setUp.vaults.variables()
	maps.Copy(above, managed.variables())
	setUp.own = user.With(setUp.users.variables())
	setUp.all = setUp.own.With(above)
	return setUp, nil
}

// besideManagedRoute keeps the CLI to an endpoint although the administrator's settings, which outrank ours, choose
// a route. It does so only for one on this machine, such as the proof's, since where notes may go is theirs to say.
func besideManagedRoute(_ context.Context, turn adapter.Turn) (adapter.Grant, error) {
	var managed routeLayer
	if err := userconfig.JSON(adapter.NewUser(nil), managedSettingsFile(), &managed); err != nil {
		return adapter.Grant{}, stream.Faultf(adapter.Fatal, "%v", err)
	}
	names := append([]string{baseURLVariable}, credentials...)
	for _, each := range cloudRoutes {
		names = append(names, each.switchedOnBy)
	}
	switch {
	case managed.KeyHelper == "" && adapter.NewUser(managed.variables()).FirstSet(names...) == "":
		return adapter.Grant{}, nil
	case adapter.IsLoopback(turn.Env[baseURLVariable]):
		return adapter.Grant{Env: map[string]string{"CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1"}}, nil
	}
	return adapter.Grant{}, stream.Faultf(adapter.Fatal,
		"%s chooses the server or the key of claude on this machine; leave out the arm's endpoint", managedSettingsFile())
}

func managedSettingsFile() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	}
	return "/etc/claude-code/managed-settings.json"
}
