// Package guard judges one tool call against a policy's boundaries, before the call runs. It keeps no state,
// runs nothing, and opens no file that must not be read. It cannot see what a program does once started,
// nor a boundary that takes a whole task to cross, such as the order of an archive.
package guard

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/vaultgate/migrate/canary"
	"github.com/vaultgate/migrate/internal/vault/activity"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// projectVariable is where Claude Code tells a hook which folder the session started in.
const projectVariable = "CLAUDE_PROJECT_DIR"

// Options says what to guard.
type Options struct {
	// Policy is the file that holds the boundaries. It is itself kept from change.
	Policy string
	// Role is one of the policy's roles. Empty means that of the trial or the task, if it has one.
	Role string
	// Vault is where the patterns start. Empty means the project's folder, or else the agent's.
	Vault string
}

// Judge reads a PreToolUse payload, and gives the reason to block it, or nothing.
// An error means that the call could not be judged.
func Judge(stdin io.Reader, options Options) (reason string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal fault: %v", cause)
		}
	}()
	payload, err := readPayload(stdin)
	if err != nil {
		return "", err
	}
	policy, err := canary.ReadPolicy(options.Policy)
	if err != nil {
		return "", err
	}
	call, err := parseCall(payload)
	if err != nil {
		return "", err
	}
	g, err := newGuard(call, policy, options)
	if err != nil {
		return "", err
	}
	return g.judge()
}

// guard is one call, and all that it is judged against. Its paths have the form of [shell.Effect.Path].
type guard struct {
	boundaries
	call call
	// root is the vault's absolute path, with links resolved.
	root string
	// dir is the folder in which the call's relative paths start.
	dir        string
	vault      *shell.Vault
	policyFile string
	commands   []forbiddenCommand
	// The role could be changed through these commands and folders. They are empty unless the policy has roles.
	hasRoles     bool
	roleCommands []forbiddenCommand
	roleFolders  []string
	// runsShell means that the call is a command line.
	runsShell bool
	// versions holds the files that the call has written so far, and copied those that it has copied within the vault.
	versions map[string]version
	copied   map[string]bool
}

func newGuard(call call, policy *schemas.Policy, options Options) (*guard, error) {
	folder := cmp.Or(options.Vault, os.Getenv(projectVariable))
	dir := cmp.Or(call.Dir, ".")
	// Codex reports the command's folder, not the session's. It starts hooks in the session's, which is the default.
	if folder == "" && !call.isFromCodex() {
		folder = call.Dir
		dir = "."
	}
	root, err := resolveFolder(folder)
	if err != nil {
		return nil, fmt.Errorf("cannot find the vault: %w; check --vault", err)
	}
	policyFile, err := filepath.Abs(options.Policy)
	if err != nil {
		return nil, err
	}
	want, err := rulesInForce(policy, options.Role, root)
	if err != nil {
		return nil, err
	}
	commands, err := parseCommands(want.ForbiddenCommands)
	if err != nil {
		return nil, err
	}
	vault := shell.OpenVault(root, map[string]string{"HOME": os.Getenv("HOME"), projectVariable: root})
	vault.UseShell(os.Getenv("SHELL")) // The CLIs run commands in the user's shell.
	g := &guard{
		boundaries: compileBoundaries(want, vault),
		call:       call,
		root:       root,
		dir:        dir,
		vault:      vault,
		policyFile: vault.Resolve(policyFile, "."),
		commands:   commands,
		versions:   map[string]version{},
		copied:     map[string]bool{},
	}
	if len(policy.Roles) > 0 {
		err = g.guardRole()
	}
	return g, err
}

// resolveFolder gives a folder's absolute path, with links resolved.
func resolveFolder(folder string) (string, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	// With a separator at its end, the path of a file is refused.
	return filepath.EvalSymlinks(absolute + string(filepath.Separator))
}

func (g *guard) judge() (reason string, err error) {
	effects, err := g.effects()
	if err != nil {
		// The part of the command that was followed may give a more useful reason.
		if reason := g.judgeBlindWrites(); reason != "" {
			return reason, nil
		}
		return "", err
	}
	for _, effect := range effects {
		if reason := g.judgeEffect(effect); reason != "" {
			return reason, nil
		}
	}
	return cmp.Or(g.judgeBlindWrites(), g.judgeLinks(effects)), nil
}

func (g *guard) judgeEffect(effect shell.Effect) (reason string) {
	if reason := cmp.Or(g.judgeCommand(effect), g.judgeRoleCommand(effect), g.judgeRead(effect)); reason != "" {
		return reason
	}
	action := activity.Action{Effect: effect}
	var changes []change
	for _, name := range action.Written() {
		changes = append(changes, g.follow(effect, name))
	}
	for _, c := range changes {
		if reason := g.judgeWrite(c); reason != "" {
			return withDiscardAdvice(reason, effect)
		}
		g.versions[c.name] = c.after
	}
	// A file that is copied and then removed has been moved.
	if effect.To != "" && effect.Op != shell.Link && g.isInVault(effect.To) {
		g.copied[effect.Path] = true
	}
	return ""
}

func (g *guard) onDisk(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(g.root, name)
}

func (g *guard) exists(name string) bool {
	_, err := os.Lstat(g.onDisk(name))
	return err == nil
}
