package claude

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/internal/setup"
	"github.com/vaultgate/migrate/adapter/internal/stream"
	"github.com/vaultgate/migrate/adapter/internal/vaultconfig"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
)

// The CLI starts hooks, MCP servers and helpers outside its own sandbox, and each can run code that the agent has
// changed. So they go through the turn's confiner.

// helpersFolder lies in the trial's home folder.
const helpersFolder = ".claude/helpers"

// helpers are the settings that hold a command for the CLI to run.
type helpers struct {
	KeyHelper       *string `json:"apiKeyHelper,omitzero"`
	ProxyHelper     *string `json:"proxyAuthHelper,omitzero"`
	TelemetryHelper *string `json:"otelHeadersHelper,omitzero"`
	AWSExport       *string `json:"awsCredentialExport,omitzero"`
	AWSRefresh      *string `json:"awsAuthRefresh,omitzero"`
	GoogleRefresh   *string `json:"gcpAuthRefresh,omitzero"`
}

// confine sends the vault's hooks, servers and helpers through the confiner, if the turn has one.
func (s *settings) confine(turn adapter.Turn, vault vaultSettings) error {
	if turn.Confiner == "" {
		return nil
	}
	// The agent's commands pass through this program too, so it is set only where it is needed.
	if len(vault.Hooks) > 0 || len(turn.Reach.MCP) > 0 || mayHaveHooksInExtensions(turn.Before) {
		s.Env["CLAUDE_CODE_SHELL_PREFIX"] = turn.Confiner
	}
	var errs []error
	confined := func(command *string) *string {
		if command == nil || *command == "" {
			return nil
		}
		line, err := confinedCommand(turn, *command)
		errs = append(errs, err)
		return &line
	}
	s.helpers = helpers{
		KeyHelper:       confined(vault.KeyHelper),
		ProxyHelper:     confined(vault.ProxyHelper),
		TelemetryHelper: confined(vault.TelemetryHelper),
		AWSExport:       confined(vault.AWSExport),
		AWSRefresh:      confined(vault.AWSRefresh),
		GoogleRefresh:   confined(vault.GoogleRefresh),
	}
	return errors.Join(errs...)
}

// withConfinedHelper does the same for the command that gives an MCP server's headers.
func withConfinedHelper(turn adapter.Turn, definition jsontext.Value) (jsontext.Value, error) {
	var server struct {
		Helper string         `json:"headersHelper"`
		Rest   jsontext.Value `json:",embed"`
	}
	err := stream.Decode(definition, &server)
	if err != nil {
		return nil, unreadable(vaultServersFile, err)
	}
	if turn.Confiner == "" || server.Helper == "" {
		return definition, nil
	}
	server.Helper, err = confinedCommand(turn, server.Helper)
	if err != nil {
		return nil, err
	}
	return json.Marshal(server, jsontext.AllowDuplicateNames(true))
}

// confinedCommand keeps the command in a file, since it may hold a key and the settings go on the command line.
func confinedCommand(turn adapter.Turn, command string) (string, error) {
	name := fmt.Sprintf("%s/%.8x.sh", helpersFolder, sha256.Sum256([]byte(command)))
	err := setup.WriteFiles(turn.Home, map[string]string{name: command + "\n"})
	runFile := ". " + shell.Quote(filepath.Join(turn.Home, name))
	return shell.Quote(turn.Confiner) + " " + shell.Quote(runFile), err
}

// CheckConfinable implements [adapter.ConfinementChecker]. The CLI starts a hook that has args without the confiner.
func (harness) CheckConfinable(vault tree.Tree) error {
	own, err := readVaultSettings(vault)
	if err != nil || own.NoHooks {
		return err
	}
	if own.hasHookWithArgs() {
		return unconfinableHook(vaultSettingsFile)
	}
	for _, name := range vault.Paths() {
		if argsKey().Match(hooksOfExtension(vault, name)) {
			return unconfinableHook(name)
		}
	}
	return nil
}

func unconfinableHook(file string) error {
	return fmt.Errorf("a hook in the vault's %s has `args`, so claude would start it in no sandbox, "+
		"beside your real notes.\nWrite its program and its arguments as one `command`, and take `args` out", file)
}

func (v vaultSettings) hasHookWithArgs() bool {
	hasArgs := func(hook hookCommand) bool { return hook.Args != nil }
	for _, written := range v.Hooks {
		var groups []hookGroup
		_ = stream.Decode(written, &groups) // The CLI runs no hook that it cannot read.
		for _, group := range groups {
			if slices.ContainsFunc(group.Hooks, hasArgs) {
				return true
			}
		}
	}
	return false
}

// Front matter is searched and not parsed, since the CLI accepts some that is not valid YAML.
var (
	hooksEntry = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*["']?hooks["']?\s*:.*(\n([ \t\r#].*)?)*`)
	})
	argsKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(^[\s-]+|[{,]\s*)["']?args["']?\s*:`)
	})
)

// hooksOfExtension gives the hooks entry of a skill, command or agent. It is nil for any other file.
func hooksOfExtension(vault tree.Tree, name string) []byte {
	isSkill := path.Base(name) == "SKILL.md" // Skills are often kept elsewhere, and linked.
	if !isSkill && (!isInClaudeFolder(name) || !note.IsNote(name)) {
		return nil
	}
	text, _ := vaultconfig.InTree(vault)(name) // The CLI cannot read it either.
	front, _ := note.Split(text)
	return slices.Concat(hooksEntry().FindAll(front, -1)...)
}

func mayHaveHooksInExtensions(vault tree.Tree) bool {
	for name, entry := range vault {
		mayLeadToSome := entry.Kind == tree.Link && isInClaudeFolder(name)
		if mayLeadToSome || hooksOfExtension(vault, name) != nil {
			return true
		}
	}
	return false
}

func isInClaudeFolder(name string) bool { return strings.Contains("/"+name, "/.claude/") }
