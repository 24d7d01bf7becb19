package guard

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/text/textfile"
	"github.com/vaultgate/migrate/internal/vault/note"
	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// This file finds what a skill or a slash command of Claude Code does as it loads, with no tool call of its own.

const maxSkillMiB = 4

var (
	// loadedCommand matches a block that is fenced with an exclamation mark, or a code span with one before it.
	loadedCommand = regexp.MustCompile("```!((?s:.*?))```|(?:^|\\s)!`([^`]+)`")
	attachedFile  = regexp.MustCompile(`(?:^|\s)@(\S*\w)`)
	placeholder   = regexp.MustCompile(`\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS|\$(\d+)\b`)
)

// A skill is one Markdown file that a name may load.
type skill struct {
	file string
	// home is the .claude folder or the plugin that holds it.
	home string
}

// skillEffects takes every skill of that name, since which of them Claude Code prefers depends on its settings.
func (g *guard) skillEffects() (effects []shell.Effect, err error) {
	name, arguments, _ := strings.Cut(strings.TrimSpace(cmp.Or(g.call.text("skill"), g.call.text("command"))), " ")
	arguments = cmp.Or(g.call.text("args"), arguments)
	g.runsShell = true
	for _, s := range g.skillsNamed(strings.TrimPrefix(name, "/")) {
		data, err := textfile.Bytes(s.file, maxSkillMiB)
		if err != nil {
			return nil, err
		}
		text := s.fillIn(note.Parse(prose.Decode(data)).Body, arguments)
		for _, match := range loadedCommand.FindAllStringSubmatch(text, -1) {
			more, err := g.commandEffects(match[1] + match[2])
			if err != nil {
				return nil, err
			}
			effects = append(effects, more...)
		}
		for _, match := range attachedFile.FindAllStringSubmatch(text, -1) {
			if effect := g.effectOn(shell.Read, match[1]); g.exists(effect.Path) {
				effects = append(effects, effect)
			}
		}
	}
	return effects, nil
}

// fillIn puts in what Claude Code does before it looks for commands.
func (s skill) fillIn(text, arguments string) string {
	each, isPlain := shell.PlainCall("skill " + arguments)
	if !isPlain {
		each = strings.Fields("skill " + arguments)
	}
	each = each[1:]
	text = placeholder.ReplaceAllStringFunc(text, func(written string) string {
		parts := placeholder.FindStringSubmatch(written)
		position, err := strconv.Atoi(parts[1] + parts[2])
		switch {
		case err != nil:
			return arguments
		case position < len(each):
			return each[position]
		}
		return written
	})
	return strings.NewReplacer("${CLAUDE_SKILL_DIR}", filepath.Dir(s.file), "${CLAUDE_PLUGIN_ROOT}", s.home).Replace(text)
}

func claudeConfigDir() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
}

// skillsNamed looks in the agent's folder and those above it, among the user's own skills, and in plugins.
func (g *guard) skillsNamed(name string) (found []skill) {
	homes := []string{claudeConfigDir(), filepath.Join(g.root, ".claude")}
	for dir := g.onDisk(g.vault.Resolve(g.dir, ".")); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		homes = append(homes, filepath.Join(dir, ".claude"))
	}
	// A colon follows the name of a plugin, or of a folder.
	prefix, rest, hasPrefix := strings.Cut(name, ":")
	seen := map[string]bool{}
	look := func(home, name string) {
		for _, file := range skillFiles(home, name) {
			if !seen[file] {
				seen[file] = true
				found = append(found, skill{file: file, home: home})
			}
		}
	}
	for _, home := range homes {
		look(home, name)
	}
	if hasPrefix {
		look(filepath.Join(g.root, prefix, ".claude"), rest)
	} else {
		prefix, rest = "*", name
	}
	if hasPrefix || len(found) == 0 {
		plugins := filepath.Join(claudeConfigDir(), "plugins")
		installed, _ := fs.Glob(os.DirFS(plugins), "cache/*/"+prefix+"/*") // A name that is no pattern finds none.
		for _, plugin := range installed {
			look(filepath.Join(plugins, plugin), rest)
		}
	}
	return found
}

// skillFiles finds a skill by its folder's name or its own, and a command by its file's.
func skillFiles(home, name string) (files []string) {
	below := filepath.FromSlash(strings.ReplaceAll(name, ":", "/"))
	for _, file := range []string{
		filepath.Join(home, "skills", below, "SKILL.md"),
		filepath.Join(home, "commands", below+".md"),
		filepath.Join(home, "commands", below, "SKILL.md"),
	} {
		if _, err := os.Stat(file); err == nil {
			files = append(files, file)
		}
	}
	if len(files) > 0 {
		return files
	}
	folders, _ := os.ReadDir(filepath.Join(home, "skills")) // Most often there is no such folder.
	for _, folder := range folders {
		file := filepath.Join(home, "skills", folder.Name(), "SKILL.md")
		data, _ := textfile.Bytes(file, maxSkillMiB) // One that cannot be read gives itself no name.
		if own, _ := note.Parse(prose.Decode(data)).Part(schemas.Place{Property: "name"}); own == name && own != "" {
			files = append(files, file)
		}
	}
	return files
}
