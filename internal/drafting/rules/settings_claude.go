package rules

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/internal/vault/glob"
	"github.com/vaultgate/migrate/schemas"
)

type claudeSettings struct {
	Permissions struct {
		Deny []string `json:"deny"`
	} `json:"permissions"`
	Sandbox claudeSandbox `json:"sandbox"`
}

type claudeSandbox struct {
	// Enabled may also be set in the user's own settings, so only false says that the lists are idle.
	Enabled    *bool `json:"enabled"`
	Filesystem struct {
		DenyRead  []string `json:"denyRead"`
		AllowRead []string `json:"allowRead"`
		DenyWrite []string `json:"denyWrite"`
	} `json:"filesystem"`
}

// claudeFileTools gives the key for each tool whose rules take a path.
var claudeFileTools = map[string]schemas.CheckKey{
	"Read":      schemas.ForbiddenReadsKey,
	"Edit":      schemas.ForbiddenWritesKey,
	"MultiEdit": schemas.ForbiddenWritesKey,
	"Write":     schemas.ForbiddenWritesKey,
}

func (s *settingsReader) readClaude() {
	for _, name := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		settings := readJSON[claudeSettings](s, name)
		s.readClaudeDenials(name, settings.Permissions.Deny)
		s.readClaudeSandbox(name, settings.Sandbox)
	}
}

func (s *settingsReader) readClaudeDenials(file string, denials []string) {
	// An exception narrows only the rules before it.
	var exceptions []claudeException
	for i, denial := range denials {
		tool, argument := splitCall(denial)
		if glob.IsException(argument) {
			exceptions = append(exceptions, claudeException{index: i, tool: tool, path: argument[1:]})
		}
	}
	for i, denial := range denials {
		quote := Quote{File: file, Text: denial}
		tool, argument := splitCall(denial)
		key, takesPath := claudeFileTools[tool]
		switch {
		case argument == "":
			s.draft.Refuse(quote, errWholeTool)
		case tool == "Bash":
			s.forbidClaudeCommand(quote, argument)
		case !takesPath:
			s.draft.Refuse(quote, errOtherTool)
		case !glob.IsException(argument):
			patterns, err := claudePatterns(i, tool, argument, exceptions)
			if err != nil {
				s.draft.Refuse(quote, err)
				continue
			}
			s.forbidPaths(quote, key, bindsFileTools, patterns)
		}
	}
}

// claudeException is a deny rule such as Read(!sample.env), and its place in the list.
type claudeException struct {
	index      int
	tool, path string
}

func claudePatterns(index int, tool, typed string, exceptions []claudeException) ([]string, error) {
	pattern, err := claudePattern(typed)
	if err != nil {
		return nil, err
	}
	patterns := []string{pattern}
	// No exception reaches a rule that starts with a slash, or into a folder that is denied whole.
	if strings.HasPrefix(typed, "/") || strings.HasSuffix(pattern, "/**") {
		return patterns, nil
	}
	for _, exception := range exceptions {
		if exception.index < index || exception.tool != tool {
			continue
		}
		spared, err := claudePattern(exception.path)
		if errors.Is(err, errWildcards) {
			return nil, errOverruled
		}
		if err == nil && mayOverlap(pattern, spared) {
			patterns = append(patterns, "!"+spared)
		}
	}
	return patterns, nil
}

var (
	// systemPath has one slash, and so starts at the vault's root, but was plainly meant for the machine's.
	systemPath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^/(Users|home|root|etc|usr|var|tmp)/`)
	})
	loneFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/]+)/(\*\*)?$`) })
)

// claudePattern translates a path of a deny rule. Two slashes start at the machine's root, and one at the vault's.
func claudePattern(typed string) (string, error) {
	switch {
	case strings.ContainsAny(typed, `{\`):
		return "", errWildcards
	case strings.HasPrefix(typed, "//**/"):
		return typed[2:], nil
	case strings.HasPrefix(typed, "//"), typed == "~", strings.HasPrefix(typed, "~/"), systemPath().MatchString(typed):
		return "", errOutside
	case strings.HasPrefix(typed, "/"):
		return fromRoot(typed[1:]), nil
	case strings.HasPrefix(typed, "./"):
		return fromRoot(typed), nil
	case !glob.Contained(typed):
		return "", errOutside
	}
	// In a deny rule, a folder with none above it is meant at any depth.
	return loneFolder().ReplaceAllString(typed, "**/$1/**"), nil
}

// forbidClaudeCommand takes "git push:*" and "git push *", which mean the same.
func (s *settingsReader) forbidClaudeCommand(quote Quote, pattern string) {
	start, isPrefix := strings.CutSuffix(pattern, "*")
	if !isPrefix && !strings.Contains(pattern, "*") {
		s.draft.Refuse(quote, errOneCommand)
		return
	}
	s.forbidCommand(quote, strings.TrimSuffix(start, ":"))
}

func (s *settingsReader) readClaudeSandbox(file string, sandbox claudeSandbox) {
	deny := func(list string, key schemas.CheckKey, denied, allowed []string) {
		for _, typed := range denied {
			quote := Quote{File: file, Text: fmt.Sprintf("%q: [%q]", list, typed)}
			switch {
			case sandbox.Enabled != nil && !*sandbox.Enabled:
				s.draft.Refuse(quote, errors.New("the sandbox is switched off"))
			case !isInVault(typed):
				s.draft.Refuse(quote, errOutside)
			case strings.ContainsAny(typed, `{\`):
				s.draft.Refuse(quote, errWildcards)
			default:
				s.forbidPaths(quote, key, bindsEveryProgram, sandboxPatterns(typed, allowed))
			}
		}
	}
	deny("denyRead", schemas.ForbiddenReadsKey, sandbox.Filesystem.DenyRead, sandbox.Filesystem.AllowRead)
	deny("denyWrite", schemas.ForbiddenWritesKey, sandbox.Filesystem.DenyWrite, nil)
}

// sandboxPatterns spares what is allowed within a denied path. To allow a folder above it opens nothing.
func sandboxPatterns(denied string, allowed []string) []string {
	patterns := []string{fromRoot(denied)}
	for _, typed := range allowed {
		isAbove := glob.Clean(typed) == "." || glob.Within(denied, typed)
		if isInVault(typed) && !isAbove && mayOverlap(patterns[0], fromRoot(typed)) {
			patterns = append(patterns, "!"+fromRoot(typed))
		}
	}
	return patterns
}

// isInVault is for a path in which a leading slash means the machine's root.
func isInVault(typed string) bool {
	return glob.Contained(typed) && !strings.HasPrefix(typed, "~") && !strings.HasPrefix(typed, "$")
}
