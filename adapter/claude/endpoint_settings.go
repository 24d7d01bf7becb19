package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/userconfig"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// personalSettingsFile outranks the vault's other settings at home. A trial's CLI does not read it.
const personalSettingsFile = ".claude/settings.local.json"

var routeWords = userconfig.RouteWords{`"env"`, "apiKeyHelper", "awsCredentialExport", "modelOverrides"}

// routeLayer is what some settings files say of the route.
type routeLayer struct {
	Env            map[string]string
	KeyHelper      string
	AWSExport      string
	ModelOverrides map[string]string
}

// UnmarshalJSON lays one more file over the others. It passes over a value of the wrong type.
func (l *routeLayer) UnmarshalJSON(data []byte) error {
	var file struct {
		Env            jsontext.Value `json:"env"`
		KeyHelper      jsontext.Value `json:"apiKeyHelper"`
		AWSExport      jsontext.Value `json:"awsCredentialExport"`
		ModelOverrides jsontext.Value `json:"modelOverrides"`
	}
	if err := stream.Decode(data, &file); err != nil {
		return err
	}
	l.Env = withEntries(l.Env, file.Env)
	l.ModelOverrides = withEntries(l.ModelOverrides, file.ModelOverrides)
	l.KeyHelper = textOr(file.KeyHelper, l.KeyHelper)
	l.AWSExport = textOr(file.AWSExport, l.AWSExport)
	return nil
}

// withEntries adds those of an object that are strings, numbers or truth values.
func withEntries(lower map[string]string, object jsontext.Value) map[string]string {
	var entries map[string]jsontext.Value
	_ = stream.Decode(object, &entries) // Anything else has none.
	all := map[string]string{}
	maps.Copy(all, lower)
	for name, value := range entries {
		if kind := value.Kind(); kind != 'n' && kind != '{' && kind != '[' {
			all[name] = textOr(value, string(value))
		}
	}
	return all
}

func textOr(value jsontext.Value, otherwise string) string {
	var text string
	if value.Kind() != '"' || stream.Decode(value, &text) != nil {
		return otherwise
	}
	return text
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
	load := func(path string, into *routeLayer) error { return userconfig.Load(user, path, routeWords, into) }
	err := errors.Join(
		load(filepath.Join(cmp.Or(moved, user.Home()), ".claude.json"), &setUp.users),
		load(filepath.Join(cmp.Or(moved, user.Home()+"/.claude"), "settings.json"), &setUp.users),
		load(managedSettingsFile(), &setUp.users),
		load(managedSettingsFile(), &managed),
	)
	if err != nil {
		return homeSetUp{}, err
	}
	err = decodeVaultFile(vault, vaultSettingsFile, &setUp.vaults)
	if err != nil && !errors.Is(err, vaultconfig.ErrLeavesVault) {
		return homeSetUp{}, unreadable(vaultSettingsFile, err)
	}
	personal, err := personalVariables(vault, setUp.vaults)
	setUp.own = user.With(setUp.users.Env)
	setUp.all = setUp.own.With(setUp.vaults.Env).With(personal).With(managed.Env)
	return setUp, err
}

// personalVariables are those of the vault's personal settings. It fails where a trial could not go by them.
func personalVariables(vault tree.Tree, shared routeLayer) (map[string]string, error) {
	var personal routeLayer
	text, _ := vaultconfig.InTree(vault)(personalSettingsFile) // Most vaults have none.
	err := userconfig.Decode("the vault's "+personalSettingsFile, []byte(prose.Decode(text)), routeWords, &personal)
	if err != nil {
		return nil, err
	}
	if personal.KeyHelper != "" || personal.AWSExport != "" {
		return nil, fmt.Errorf("the vault's %s names a command that gives credentials, which a trial cannot run; "+
			"move it to ~/.claude/settings.json", personalSettingsFile)
	}
	for _, name := range slices.Sorted(maps.Keys(personal.Env)) {
		value, isInBoth := shared.Env[name]
		if isInBoth && value != personal.Env[name] && stream.StartsWith(name, "ANTHROPIC_", "CLAUDE_CODE_USE_", "AWS_") {
			return nil, fmt.Errorf("the vault's %s and %s disagree on %s, and a trial would go by the first; "+
				"take it out of one", vaultSettingsFile, personalSettingsFile, name)
		}
	}
	return personal.Env, nil
}

// besideManagedRoute keeps the CLI to an endpoint although the administrator's settings, which outrank ours, choose
// a route. It does so only for one on this machine, such as the proof's, since where notes may go is theirs to say.
func besideManagedRoute(_ context.Context, turn adapter.Turn) (adapter.Grant, error) {
	var managed routeLayer
	if err := userconfig.Load(adapter.NewUser(nil), managedSettingsFile(), routeWords, &managed); err != nil {
		return adapter.Grant{}, stream.Faultf(adapter.Fatal, "%v", err)
	}
	names := append([]string{baseURLVariable}, credentials...)
	for _, each := range cloudRoutes {
		names = append(names, each.switchedOnBy)
	}
	switch {
	case managed.KeyHelper == "" && adapter.NewUser(managed.Env).FirstSet(names...) == "":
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
