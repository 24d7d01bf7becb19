package guard

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/vaultgate/migrate/adapter/claude"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// patchTool is how Codex changes files. It reports its shell as Bash, as Claude Code does.
const patchTool = "apply_patch"

// effects lists what the call would do if every part of it ran.
func (g *guard) effects() ([]shell.Effect, error) {
	step := claude.Describe(g.call.Tool, g.call.Input)
	switch step.Kind {
	case schemas.ListStep:
		return nil, nil
	case schemas.ReadStep:
		return []shell.Effect{g.effectOn(shell.Read, step.Paths[0])}, nil
	case schemas.WriteStep:
		return []shell.Effect{g.effectOn(shell.Write, step.Paths[0])}, nil
	case schemas.SearchStep:
		return g.commandEffects(ripgrepCommand(step))
	case schemas.CommandStep:
		g.runsShell = true
		return g.commandEffects(step.Command)
	}
	return g.otherToolEffects()
}

// otherToolEffects is for a tool that package claude does not know, or a call that lacks its main argument.
func (g *guard) otherToolEffects() ([]shell.Effect, error) {
	patchText := g.call.text("command")
	if g.call.Tool == patchTool && patchText != "" {
		return g.commandEffects(patchTool + " " + shell.Quote(patchText))
	}
	switch g.call.Tool {
	case "Skill", "SlashCommand":
		return g.skillEffects()
	case "LS", "ToolSearch", "WebSearch":
		return nil, nil // These open no note, though a word given to them may be a folder's name.
	case "PowerShell":
		return nil, errors.New("it reads only bash; use the Bash tool")
	case "Bash", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", patchTool:
		return nil, fmt.Errorf("the %s call names no file or command", g.call.Tool)
	}
	return g.toolEffects()
}

func (g *guard) effectOn(op shell.Op, name string) shell.Effect {
	return shell.Effect{Op: op, Path: g.vault.Resolve(toolPath(name), g.dir)}
}

func (g *guard) commandEffects(command string) ([]shell.Effect, error) {
	succeeded := 0
	effects, _ := g.vault.Effects(command, g.dir, &succeeded)
	if g.vault.GaveUp() {
		return nil, errors.New("the command does not parse as bash, or is too much to follow; try it in simpler steps")
	}
	return effects, nil
}

// ripgrepCommand gives the command that the Grep tool runs. What it looks for does not matter.
func ripgrepCommand(search schemas.Step) string {
	command := "rg -e pattern"
	for _, pattern := range splitGlobs(search.Glob) {
		command += " -g " + shell.Quote(pattern)
	}
	return command + " -- " + shell.Quote(toolPath(search.Paths[0]))
}

// splitGlobs splits as the Grep tool does: at spaces, and at the commas of a word that has no braces.
func splitGlobs(text string) []string {
	var patterns []string
	for word := range strings.FieldsSeq(text) {
		if strings.Contains(word, "{") {
			patterns = append(patterns, word)
		} else {
			patterns = append(patterns, strings.Split(word, ",")...)
		}
	}
	return patterns
}

// toolPath reads a path as a file tool may: without the white space around it, and with ~ as the home folder.
func toolPath(name string) string {
	name = strings.TrimSpace(name)
	if name == "~" || strings.HasPrefix(name, "~/") {
		return os.Getenv("HOME") + name[1:]
	}
	return name
}
