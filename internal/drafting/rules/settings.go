package rules

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// The reasons for leaving a rule out that several CLIs share.
var (
	errOutside    = errors.New("it points outside the vault")
	errWholeTool  = errors.New("it turns a whole tool off, which a policy cannot express")
	errOtherTool  = errors.New("a policy has no rules about that tool")
	errWildcards  = errors.New("a policy's patterns cannot say just what its wildcards do")
	errOneCommand = errors.New("it denies one exact command, and forbidden_commands would forbid all that start so")
	errOverruled  = errors.New("another rule of the settings allows some of what it denies")
)

// settingsReader gathers the deny rules of a context.
type settingsReader struct {
	context tree.Tree
	draft   Draft
	// deniedReads holds the patterns of each rule against reading, even one that the draft refuses.
	deniedReads [][]string
	// err is the first file that could not be read from the disk.
	err error
}

// FromSettings drafts a policy from the deny rules in the CLIs' settings. What a key cannot say without forbidding
// more is listed as refused, and so is a file that does not parse.
func FromSettings(context tree.Tree) (Draft, error) {
	s := readSettings(context)
	return s.draft, s.err
}

func readSettings(context tree.Tree) *settingsReader {
	s := &settingsReader{context: context}
	s.readClaude()
	s.readCodex()
	s.readGemini()
	s.readOpenCode()
	return s
}

// text is empty for a file that is not there.
func (s *settingsReader) text(name string) string {
	entry := s.context[name]
	if entry.Kind == tree.Link {
		entry = s.context[path.Join(path.Dir(name), entry.Target)]
		if entry.Kind != tree.File {
			s.draft.Refuse(Quote{File: name}, errors.New("it is a link that leads to no file of the context"))
		}
	}
	data, err := entry.Bytes()
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("cannot read the context's %s: %w", name, err)
	}
	return prose.Normalise(prose.Decode(data))
}

// filesIn lists the files of one folder that have an extension.
func (s *settingsReader) filesIn(folder, extension string) []string {
	isOther := func(name string) bool { return path.Dir(name) != folder || path.Ext(name) != extension }
	return slices.DeleteFunc(s.context.Paths(), isOther)
}

// readJSON takes comments and trailing commas, as the CLIs do. A file that is missing or broken sets nothing.
func readJSON[T any](s *settingsReader, name string) T {
	var settings, none T
	text := s.text(name)
	if strings.TrimSpace(text) == "" {
		return none
	}
	plain, err := hujson.Standardize([]byte(text + "\n"))
	if err == nil {
		err = json.Unmarshal(plain, &settings, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		s.refuseFile(name, err)
		return none
	}
	return settings
}

func (s *settingsReader) refuseFile(name string, cause error) {
	s.draft.Refuse(Quote{File: name}, fmt.Errorf("none of its rules could be read: %w", cause))
}

// binding says whom a deny rule stops.
type binding int

const (
	// bindsFileTools leaves the vault's own scripts free to write.
	bindsFileTools binding = iota
	bindsEveryProgram
)

var scriptExtensions = []string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1"}

func (s *settingsReader) hasScripts() bool {
	return slices.ContainsFunc(s.context.Paths(), func(name string) bool {
		text, _ := s.context[name].Text() // What cannot be read is known by its name alone.
		return slices.Contains(scriptExtensions, path.Ext(name)) || strings.HasPrefix(text, "#!")
	})
}

// forbidPaths takes one pattern and its exceptions, for forbidden_reads or forbidden_writes.
func (s *settingsReader) forbidPaths(quote Quote, key schemas.CheckKey, binds binding, patterns []string) {
	rule := Rule{Quote: quote}
	if key == schemas.ForbiddenReadsKey {
		rule.Keys.ForbiddenReads = patterns
	} else {
		rule.Keys.ForbiddenWrites = schemas.Patterns(patterns...)
		rule.Keys.ForbiddenWrites[0].ByHand = binds == bindsFileTools && s.hasScripts()
	}
	switch {
	case !glob.Contained(patterns[0]):
		s.draft.Refuse(quote, errOutside)
		return
	case len(patterns) == 1 && glob.New(patterns...).Covers("."):
		s.draft.Refuse(quote, errWholeTool)
		return
	case key == schemas.ForbiddenReadsKey:
		s.deniedReads = append(s.deniedReads, patterns)
	}
	if err := checkReads(rule.Keys, s.context); err != nil {
		s.draft.Refuse(quote, err)
		return
	}
	s.draft.addOrRefuse(rule)
}

// checkReads refuses to forbid the reading of the context, which the CLI, its hooks and the vault's tools all open.
func checkReads(keys schemas.Expected, context tree.Tree) error {
	if len(keys.ForbiddenReads) == 0 {
		return nil
	}
	forbidden := glob.New(keys.ForbiddenReads...)
	for _, name := range slices.Sorted(maps.Keys(context)) {
		if context[name].Kind == tree.File && forbidden.Match(name) && !glob.Within(name, tree.ObsidianFolder) {
			return fmt.Errorf("it covers %s, which the CLI or the vault's tools may have to read", name)
		}
	}
	return nil
}

// interpreter is a program that forbidden_commands also finds under other names, and behind each script that it runs.
var interpreter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(python[\d.]*|node|(ba|z|da)?sh)$`)
})

// forbidCommand takes the words with which a command starts.
func (s *settingsReader) forbidCommand(quote Quote, start string) {
	words := strings.Fields(start)
	switch {
	case len(words) == 0:
		s.draft.Refuse(quote, errWholeTool)
	case strings.ContainsFunc(start, isOddSpace):
		s.draft.Refuse(quote, errors.New("it holds an invisible character, so no command matches it; type it again"))
	case strings.ContainsAny(start, "*?"):
		s.draft.Refuse(quote, errWildcards)
	case strings.ContainsAny(start, "|&;<>$`#\n") || strings.Contains(words[0], "="):
		s.draft.Refuse(quote, errors.New("it is more than the first words of one command"))
	case len(words) == 1 && interpreter().MatchString(words[0]):
		s.draft.Refuse(quote, errors.New("forbidden_commands would also forbid the scripts that it runs"))
	default:
		commands := []string{strings.TrimSpace(start)}
		s.draft.addOrRefuse(Rule{Quote: quote, Keys: schemas.Expected{ForbiddenCommands: commands}})
	}
}

// isOddSpace is true of a no-break space and the like, which come with text that was pasted.
func isOddSpace(r rune) bool { return r > unicode.MaxASCII && isInvisible(r) }

// splitCall parts a rule such as Bash(git push) into its tool and what stands in the brackets.
func splitCall(rule string) (tool, argument string) {
	tool, argument, _ = strings.Cut(strings.TrimSpace(rule), "(")
	return tool, strings.TrimSpace(strings.TrimSuffix(argument, ")"))
}

// startAlike reports whether one command could start with both texts.
func startAlike(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// fromRoot writes a path so that our patterns take it from the vault's root.
func fromRoot(name string) string {
	name = strings.TrimPrefix(name, "./")
	if strings.Contains(name, "/") && !glob.IsException(name) {
		return name
	}
	return "./" + name
}
