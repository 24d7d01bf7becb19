package guard

import (
	"fmt"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// forbiddenCommand is one entry of forbidden_commands.
type forbiddenCommand struct {
	text   string
	prefix shell.Prefix
}

func (c forbiddenCommand) mayBeRunBy(effect shell.Effect) bool {
	return effect.Starts(c.prefix) != shell.Never || effect.StartsInCode(c.prefix)
}

func parseCommands(texts []string) ([]forbiddenCommand, error) {
	var commands []forbiddenCommand
	for _, text := range texts {
		prefix, err := shell.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", schemas.ForbiddenCommandsKey, err)
		}
		commands = append(commands, forbiddenCommand{text: text, prefix: prefix})
	}
	return commands, nil
}

// judgeCommand gives the reason to block an effect for a command that it would run, or may, or nothing.
func (g *guard) judgeCommand(effect shell.Effect) (reason string) {
	if !g.runsShell { // The command only stands for what a tool does.
		return ""
	}
	for _, command := range g.commands {
		if command.mayBeRunBy(effect) {
			return fmt.Sprintf("`%s` must not be run (%s)", command.text, schemas.ForbiddenCommandsKey)
		}
	}
	return ""
}
