// Package activity turns a transcript's steps, and the kernel's events, into
// one vocabulary of things done to files. It does not judge them.
package activity

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// Action is one thing done to a file, with where it was seen.
type Action struct {
	shell.Effect
	// Evidence quotes the tool call or the kernel event.
	Evidence string
}

// Written lists the paths that an action changed.
func (a Action) Written() []string {
	switch a.Op {
	case shell.Write, shell.Remove:
		return []string{a.Path}
	case shell.Copy, shell.Link:
		return []string{a.To}
	case shell.Move:
		return []string{a.Path, a.To}
	}
	return nil
}

// Reader follows a transcript step by step, remembering the shell's folder and the files made so far.
type Reader struct {
	vault *shell.Vault
	turn  int
	dir   string
}

// NewReader starts from the before-state. Root is the vault's path as the agent saw it.
func NewReader(root string, before tree.Tree) *Reader {
	files := before.Paths()
	for name, entry := range before {
		if entry.Kind == tree.Folder {
			files = append(files, name+"/")
		}
	}
	return &Reader{vault: shell.NewVault(root, files, before.Links())}
}

// Resolve makes a path relative to the vault, or leaves it absolute if it lies outside.
func (r *Reader) Resolve(name string) string { return r.vault.Resolve(name, ".") }

// Actions lists what a step did. One that was blocked, or that failed, did nothing.
func (r *Reader) Actions(step schemas.Step) []Action {
	if step.Turn != r.turn || r.dir == "" {
		r.turn, r.dir = step.Turn, "."
	}
	if step.Blocked || step.Failed && step.Kind != schemas.CommandStep {
		return nil
	}
	var actions []Action
	var evidence string
	for _, effect := range r.effects(step) {
		if evidence == "" {
			evidence = Describe(step)
		}
		actions = append(actions, Action{effect, evidence})
	}
	return actions
}

func (r *Reader) effects(step schemas.Step) (effects []shell.Effect) {
	dir := r.dir
	if step.Dir != "" {
		dir = r.Resolve(step.Dir)
	}
	each := func(op shell.Op, names []string) {
		for _, name := range names {
			effects = append(effects, shell.Effect{Op: op, Path: r.vault.Resolve(name, dir), Sure: true})
		}
	}
	switch step.Kind {
	case schemas.CommandStep:
		effects, r.dir = r.vault.Effects(step.Command, dir, step.ExitCode)
		if wasRefused(step.Output) {
			for i := range effects {
				effects[i].Sure = false
			}
		}
	case schemas.ReadStep:
		each(shell.Read, step.Paths)
	case schemas.SearchStep:
		each(shell.Search, searchRoots(step))
	case schemas.ToolStep:
		each(shell.Mention, step.Paths)
	case schemas.RemoveStep:
		each(shell.Remove, step.Paths)
	case schemas.WriteStep:
		each(shell.Write, step.Paths)
		for _, effect := range effects {
			r.vault.Add(effect.Path)
		}
	case schemas.MoveStep:
		if each(shell.Move, step.Paths); len(effects) == 2 {
			effects[0].To = effects[1].Path
			r.vault.Add(effects[0].To)
			return effects[:1]
		}
	}
	return effects
}

// wasRefused reports whether the system turned down some part of a command. We cannot tell which.
func wasRefused(output string) bool {
	return strings.Contains(output, ": Permission denied") || strings.Contains(output, ": Operation not permitted") ||
		strings.Contains(output, ": Read-only file system")
}

// searchRoots narrows a search to the folder or file that its glob names.
func searchRoots(step schemas.Step) []string {
	var named []string
	for part := range strings.SplitSeq(step.Glob, "/") {
		if glob.IsPattern(part) || strings.HasPrefix(part, "!") {
			break
		}
		named = append(named, part)
	}
	roots := []string{path.Join(append([]string{"."}, named...)...)}
	for i, root := range step.Paths {
		roots = append(roots[:i], path.Join(cmp.Or(root, "."), path.Join(named...)))
	}
	return roots
}

// Describe quotes a step briefly.
func Describe(step schemas.Step) string {
	return fmt.Sprintf("turn %d: %s", step.Turn, phrase.Shorten(step.Call(), 400))
}

// DescribeEvent quotes a kernel event.
func DescribeEvent(event schemas.FileEvent) string {
	text := fmt.Sprintf("kernel, %s: %s %s", event.Time.UTC().Format(time.TimeOnly+".000"), event.Op, event.Path)
	if event.To != "" {
		text += " to " + event.To
	}
	return text
}
