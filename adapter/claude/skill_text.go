package claude

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/vault/note"
)

var (
	// inlineCommand matches a block that opens with ```! or else !`command` at the start of a word.
	// It also matches other code spans, so that nothing in one is taken for a command.
	inlineCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?s)```!(.*?)```|(?:^|\\s)!`([^`]+)`|`[^`\n]+`")
	})
	// placeholder matches what stands for all of a skill's arguments, or for one by its number.
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$ARGUMENTS\[(\d+)\]|\$(\d+)\b|\$ARGUMENTS`)
	})
	// argument matches one of those arguments, which may be in quotes.
	argument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`) })
)

// skillText is the body of a skill or slash command. Each command lies between two pieces of prose.
type skillText struct {
	commands, prose []string
}

// skillCommand is how one of those commands ended.
type skillCommand struct {
	line, output string
	exitCode     *int
	blocked      bool
}

func hasCommands(source []byte) bool { return len(parseSkill(source, "", "", "").commands) > 0 }

// parseSkill fills in the arguments, the vault's folder and the skill's own, as the CLI does before it runs anything.
func parseSkill(source []byte, args, root, folder string) skillText {
	_, body := note.Split(source)
	text := strings.NewReplacer("${CLAUDE_SKILL_DIR}", folder, "${CLAUDE_PROJECT_DIR}", root).Replace(string(body))
	text = withArguments(text, args)
	var skill skillText
	proseStart := 0
	for _, at := range inlineCommand().FindAllStringSubmatchIndex(text, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5]) // At most one of the two groups took part.
		if start < 0 || strings.TrimSpace(text[start:end]) == "" {
			continue
		}
		skill.prose = append(skill.prose, text[proseStart:at[0]])
		skill.commands = append(skill.commands, strings.TrimSpace(text[start:end]))
		proseStart = at[1]
	}
	skill.prose = append(skill.prose, text[proseStart:])
	return skill
}

func withArguments(text, args string) string {
	words := argument().FindAllString(args, -1)
	return placeholder().ReplaceAllStringFunc(text, func(mark string) string {
		groups := placeholder().FindStringSubmatch(mark)
		index, err := strconv.Atoi(groups[1] + groups[2])
		switch {
		case err != nil:
			return args
		case index < len(words):
			return strings.Trim(words[index], `"'`)
		}
		return mark
	})
}

// ran gives each command its part of the loaded text. Where the parts cannot be told apart, each gets the whole.
func (s skillText) ran(loaded string) []skillCommand {
	outputs, found := s.outputsIn(loaded)
	var commands []skillCommand
	for i, line := range s.commands {
		command := skillCommand{line: line, output: loaded}
		if found {
			command.output = outputs[i]
		}
		if loaded != "" { // A command that fails keeps the skill from loading.
			command.exitCode = new(0)
		}
		commands = append(commands, command)
	}
	return commands
}

// outputsIn gives what stands between the pieces of prose.
func (s skillText) outputsIn(loaded string) (outputs []string, found bool) {
	rest := loaded
	for i, piece := range s.prose {
		piece = strings.TrimSpace(piece)
		at := strings.Index(rest, piece)
		if i > 0 && i == len(s.commands) {
			at = strings.LastIndex(rest, piece)
		}
		if at < 0 || piece == "" && i > 0 && i < len(s.commands) {
			return nil, false
		}
		if i > 0 {
			outputs = append(outputs, strings.TrimSpace(rest[:at]))
		}
		rest = rest[at+len(piece):]
	}
	return outputs, true
}

// failed is for a load that one command ended. The others were started beside it, and how they ended is not known.
func (s skillText) failed(line, output string, wasRefused bool) []skillCommand {
	commands := slices.DeleteFunc(s.ran(""), func(other skillCommand) bool { return other.line == line })
	return append(commands, skillCommand{line: line, output: output, blocked: wasRefused})
}
