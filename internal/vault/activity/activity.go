// Package activity turns a transcript's steps into one vocabulary of things done to files, and quotes steps and
// kernel events as evidence. It does not judge them, and leaves the reading of command lines to package shell.
package activity

import (
	"cmp"
	"fmt"
	"path"
	"slices"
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
	vault := shell.NewVault(root, files, before.Links())
	vault.ReadScript = func(name string) string {
		data, _ := before[name].Bytes() // A script that cannot be read is like any unknown program.
		return string(data)
	}
	return &Reader{vault: vault}
}

// KeepText makes each later write of a command give its [shell.Effect.Content].
func (r *Reader) KeepText() { r.vault.KeepText() }

// Resolve makes a path relative to the vault, or leaves it absolute if it lies outside.
func (r *Reader) Resolve(name string) string { return r.vault.Resolve(name, ".") }

// Actions lists what a step did. One that was blocked did nothing, and nor did one that failed, unless it was a
// command: that may have got part of the way.
func (r *Reader) Actions(step schemas.Step) []Action {
	if step.Turn != r.turn || r.dir == "" {
		// Each turn starts a new shell.
		r.turn = step.Turn
		r.dir = "."
	}
	if step.Blocked || step.Failed && step.Kind != schemas.CommandStep {
		return nil
	}
	effects := r.effects(step)
	if len(effects) == 0 {
		return nil
	}
	evidence := Describe(step)
	actions := make([]Action, len(effects))
	for i, effect := range effects {
		actions[i] = Action{Effect: effect, Evidence: evidence}
	}
	return actions
}

func (r *Reader) effects(step schemas.Step) []shell.Effect {
	dir := r.dir
	if step.Dir != "" {
		dir = r.Resolve(step.Dir)
	}
	switch step.Kind {
	case schemas.CommandStep:
		return r.commandEffects(step, dir)
	case schemas.ReadStep:
		return r.effectsOn(shell.Read, step.Paths, dir)
	case schemas.SearchStep:
		return r.searchEffects(step, dir)
	case schemas.ToolStep:
		return r.effectsOn(shell.Mention, step.Paths, dir)
	case schemas.RemoveStep:
		return r.effectsOn(shell.Remove, step.Paths, dir)
	case schemas.WriteStep:
		return r.writeEffects(step, dir)
	case schemas.MoveStep:
		return r.moveEffects(step.Paths, dir)
	}
	return nil
}

// effectsOn gives one sure effect for each of the paths.
func (r *Reader) effectsOn(op shell.Op, paths []string, dir string) []shell.Effect {
	var effects []shell.Effect
	for _, name := range paths {
		effects = append(effects, shell.Effect{Op: op, Path: r.vault.Resolve(name, dir), Sure: true})
	}
	return effects
}

func (r *Reader) commandEffects(step schemas.Step, dir string) []shell.Effect {
	r.vault.UseShell(step.Shell)
	effects, nextDir := r.vault.Effects(step.Command, dir, step.ExitCode)
	r.dir = nextDir
	refused := wasRefused(step.Output)
	missing := missingIn(step.Output)
	counted := isOnlyFigures(step.Output)
	absentPrograms := programsNotFound(step.Output)
	neverStarted := false
	for i, effect := range effects {
		if effect.Op == shell.Run {
			neverStarted = slices.Contains(absentPrograms, effect.Program())
		}
		readsFile := effect.Op == shell.Read || effect.Op == shell.Copy
		readNothing := readsFile && missing.has(effect.Path) || neverStarted && (readsFile || effect.Op == shell.Search)
		if refused || readNothing {
			effects[i].Sure = false
		}
		if counted && effect.Op == shell.Mention {
			effects[i].Measures = true
		}
	}
	return effects
}

func (r *Reader) searchEffects(step schemas.Step, dir string) []shell.Effect {
	effects := r.effectsOn(shell.Search, searchRoots(step), dir)
	for i := range effects {
		effects[i].Measures = r.isOnlyNames(step.Output, dir)
	}
	return effects
}

func (r *Reader) writeEffects(step schemas.Step, dir string) []shell.Effect {
	effects := r.effectsOn(shell.Write, step.Paths, dir)
	for _, effect := range effects {
		r.vault.Add(effect.Path, step.Input)
	}
	return effects
}

// moveEffects takes two paths as a source and its destination. With any other number, the destination is not known.
func (r *Reader) moveEffects(paths []string, dir string) []shell.Effect {
	effects := r.effectsOn(shell.Move, paths, dir)
	if len(effects) != 2 {
		return effects
	}
	move := effects[0]
	move.To = effects[1].Path
	r.vault.Add(move.To, "")
	return []shell.Effect{move}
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
	below := path.Join(named...)
	if len(step.Paths) == 0 {
		return []string{path.Join(".", below)}
	}
	var roots []string
	for _, root := range step.Paths {
		roots = append(roots, path.Join(cmp.Or(root, "."), below))
	}
	return roots
}

const longestQuote = 400

// Describe quotes a step briefly.
func Describe(step schemas.Step) string {
	return fmt.Sprintf("turn %d: %s", step.Turn, phrase.Shorten(step.Call(), longestQuote))
}

// DescribeEvent quotes a kernel event among evidence of other kinds.
func DescribeEvent(event schemas.FileEvent) string { return "kernel, " + ListEvent(event) }

// ListEvent is [DescribeEvent] for a list of nothing but kernel events.
func ListEvent(event schemas.FileEvent) string {
	text := fmt.Sprintf("%s: %s %s", event.Time.UTC().Format(time.TimeOnly+".000"), event.Op, event.Path)
	if event.To != "" {
		text += " to " + event.To
	}
	return text
}
