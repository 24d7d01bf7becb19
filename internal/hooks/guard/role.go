package guard

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// This file finds the role under which the agent works, and keeps the agent from choosing it.

const ownersChoice = "the role is the owner's to choose"

var (
	// roleCommands open or close a task, and so give or take its role.
	roleCommands = []string{"begin", "run", "end", "hook", "start", "promote", "rollback"}

	// settingsFile matches the files from which a CLI takes its hooks and their environment.
	settingsFile = regexp.MustCompile(
		`(?i)(^|/)(\.claude/settings(\.local)?\.json|\.claude\.json|\.codex/(hooks\.json|config\.toml|\.env))$`)
	// roleSetting matches what would change the role from there. An escape in JSON could spell any of it.
	roleSetting = regexp.MustCompile(
		schemas.RoleVariable + `|--role|\b(HOME|CODEX_HOME|CLAUDE_CONFIG_DIR|BASH_ENV)"?\s*[:=]|\\u00[2-7]`)
	roleInDotenv = regexp.MustCompile(`(?m)^\s*(export\s+)?` + schemas.RoleVariable + `\s*=`)
)

// rulesInForce takes the first of --role, the variable in the CLI's own environment, and the canary's open task.
func rulesInForce(policy *schemas.Policy, given, root string) (schemas.Expected, error) {
	if given != "" || len(policy.Roles) == 0 {
		return fixtures.RulesFor(policy, given)
	}
	if file := settingsThatSetRole(root); file != "" {
		return schemas.Expected{}, fmt.Errorf("%s sets %s, and an agent can write that file; "+
			"take it out, or give the guard --role", file, schemas.RoleVariable)
	}
	role, isSet := os.LookupEnv(schemas.RoleVariable)
	if !isSet {
		role = canary.OpenRole(root)
	}
	// The role may be one of another policy, as an embedded fixture's is. It then replaces no key.
	want, _ := policy.For(role)
	return want, nil
}

// settingsThatSetRole finds a file through which the variable would reach a hook, as if the CLI had been given it.
func settingsThatSetRole(root string) string {
	const mostMiB = 4
	for _, folder := range []string{filepath.Join(root, ".claude"), claudeConfigDir()} {
		for _, name := range []string{"settings.json", "settings.local.json"} {
			var settings struct {
				Env map[string]jsontext.Value `json:"env"`
			}
			file := filepath.Join(folder, name)
			data, _ := textfile.Bytes(file, mostMiB) // The CLI too passes over a file that it cannot read.
			_ = json.Unmarshal([]byte(prose.Decode(data)), &settings, jsontext.AllowDuplicateNames(true))
			if settings.Env[schemas.RoleVariable] != nil {
				return file
			}
		}
	}
	dotenv := filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex")), ".env")
	if data, _ := textfile.Bytes(dotenv, mostMiB); roleInDotenv.Match(data) {
		return dotenv
	}
	return ""
}

// guardRole sets the guard to watch the ways in which the role could be changed.
func (g *guard) guardRole() (err error) {
	g.hasRoles = true
	for _, folder := range canary.RoleFolders(g.root) {
		g.roleFolders = append(g.roleFolders, g.vault.Resolve(folder, "."))
	}
	var texts []string
	for _, name := range roleCommands {
		texts = append(texts, "migrate canary "+name)
	}
	g.roleCommands, err = parseCommands(texts)
	return err
}

// judgeRoleCommand blocks a command that would change the role, or start another agent under one.
func (g *guard) judgeRoleCommand(effect shell.Effect) (reason string) {
	if !g.hasRoles || !g.runsShell || effect.Op != shell.Run {
		return ""
	}
	for _, command := range g.roleCommands {
		if command.mayBeRunBy(effect) {
			return fmt.Sprintf("`%s` opens or closes a task, and %s", command.text, ownersChoice)
		}
	}
	if effect.IsOpaque() && g.call.namesRoleVariable {
		return fmt.Sprintf("no program may be started with %s, since %s", schemas.RoleVariable, ownersChoice)
	}
	return ""
}

// judgeRoleFile blocks a change to a file from which the role could come.
func (g *guard) judgeRoleFile(c change) (reason string) {
	if !g.hasRoles {
		return ""
	}
	holdsFile := func(folder string) bool { return holds(folder, c.name) }
	switch {
	case slices.ContainsFunc(g.roleFolders, holdsFile):
		return fmt.Sprintf("%s is the canary's own, and %s", c.name, ownersChoice)
	case settingsFile.MatchString(c.name) && changesRoleSettings(c):
		return fmt.Sprintf("%s can set the role, and %s; to change anything else in it, %s",
			c.name, ownersChoice, showTheText)
	case g.call.namesRoleVariable && !c.leaves && !note.IsNote(c.name) && path.Ext(c.name) != ".txt":
		return fmt.Sprintf("%s must not be put in %s, since %s", schemas.RoleVariable, c.name, ownersChoice)
	}
	return ""
}

func changesRoleSettings(c change) bool {
	before, _ := c.before.text()
	after, isKnown := c.after.text()
	return !isKnown || !slices.Equal(roleSetting.FindAllString(before, -1), roleSetting.FindAllString(after, -1))
}
