package probe

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// hookSettings is the form that the CLIs share.
type hookSettings struct {
	Hooks    map[string][]hookGroup `json:"hooks" toml:"hooks"`
	Env      map[string]string      `json:"env" toml:"-"`
	Disabled bool                   `json:"disableAllHooks" toml:"-"`
}

type hookGroup struct {
	Hooks []hookEntry `json:"hooks" toml:"hooks"`
}

type hookEntry struct {
	Type    string `json:"type" toml:"type"`
	Command string `json:"command" toml:"command"`
	// With Args, Command is a program and no shell reads it.
	Args  []string `json:"args" toml:"args"`
	Shell string   `json:"shell" toml:"shell"`
}

// pluginHooks are those of a vault that is also a plugin. A trial loads no plugin, so they are no CLI's.
var pluginHooks = adapter.Info{Hooks: adapter.HookSettings{
	Files:         []string{"hooks/hooks.json"},
	RootVariables: []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR"},
}}

// hooksIn lists the commands that a context's settings run as hooks.
func hooksIn(files tree.Tree, clis []adapter.Info) []hook {
	var hooks []hook
	for _, cli := range append(slices.Clone(clis), pluginHooks) {
		for _, file := range cli.Hooks.Files {
			settings := decodeLoosely[hookSettings](files, file)
			for _, event := range slices.Sorted(maps.Keys(settings.Hooks)) {
				for _, command := range settings.commands(event) {
					hooks = append(hooks, hook{cli: cli, event: event, command: command, env: settings.Env})
				}
			}
		}
	}
	return hooks
}

func (s hookSettings) commands(event string) []string {
	var commands []string
	for _, group := range s.Hooks[event] {
		for _, entry := range group.Hooks {
			if entry.Type == "command" && entry.Shell != "powershell" && !s.Disabled {
				commands = append(commands, entry.line())
			}
		}
	}
	return commands
}

// line gives the hook as a shell command, in which variables are still filled in.
func (e hookEntry) line() string {
	if e.Args == nil {
		return e.Command
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$(", `\$(`)
	var words []string
	for _, word := range append([]string{e.Command}, e.Args...) {
		words = append(words, `"`+escape.Replace(word)+`"`)
	}
	return strings.Join(words, " ")
}

type packageSettings struct {
	Scripts map[string]string `json:"scripts"`
}

type packageScript struct{ name, command string }

func packageScripts(files tree.Tree) []packageScript {
	commands := decodeLoosely[packageSettings](files, "package.json").Scripts
	var scripts []packageScript
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		scripts = append(scripts, packageScript{name: name, command: commands[name]})
	}
	return scripts
}

// decodeLoosely gives as much as it can make out.
func decodeLoosely[T hookSettings | packageSettings](files tree.Tree, name string) T {
	var settings T
	text := textThroughLinks(files, name)
	if path.Ext(name) == ".toml" {
		_, _ = toml.Decode(text, &settings)
		return settings
	}
	plain, _ := hujson.Standardize([]byte(text))
	_ = json.Unmarshal(plain, &settings)
	return settings
}

// textThroughLinks gives no text for a file that cannot be read, which then fails to be copied.
func textThroughLinks(files tree.Tree, name string) string {
	text, _ := files[fixtures.ThroughLinks(files, name)].Text()
	return text
}
