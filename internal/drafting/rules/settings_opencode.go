package rules

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vaultgate/migrate/schemas"
)

type openCodeSettings struct {
	Permission inOrder[inOrder[string]] `json:"permission"`
}

// inOrder is an object whose order counts. A plain value stands for {"*": value}.
type inOrder[T any] []member[T]

type member[T any] struct {
	name  string
	value T
}

// UnmarshalJSONFrom reads an object or a plain value.
func (o *inOrder[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	read := func(name string) error {
		*o = append(*o, member[T]{name: name})
		return json.UnmarshalDecode(decoder, &(*o)[len(*o)-1].value)
	}
	if decoder.PeekKind() != '{' {
		return read("*")
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if err := read(name.String()); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}

var openCodeFiles = []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}

func (s *settingsReader) readOpenCode() {
	for _, name := range openCodeFiles {
		var denials []openCodeDenial
		for _, tool := range readJSON[openCodeSettings](s, name).Permission {
			for _, action := range tool.value {
				if !slices.Contains([]string{"allow", "ask", "deny"}, action.value) {
					quote := Quote{File: name, Text: fmt.Sprintf("%q: {%q: %q}", tool.name, action.name, action.value)}
					s.draft.Refuse(quote, errors.New("its action is none of allow, ask and deny"))
					continue
				}
				denials = withOpenCodeRule(denials, tool.name, action)
			}
		}
		for _, denial := range denials {
			quote := Quote{File: name, Text: fmt.Sprintf(`%q: {%q: "deny"}`, denial.tool, denial.pattern)}
			s.readOpenCodeDenial(quote, denial)
		}
	}
}

// openCodeDenial is a deny rule, with the later patterns that allow or ask. The last rule that matches decides.
type openCodeDenial struct {
	tool, pattern string
	spared        []string
}

func withOpenCodeRule(denials []openCodeDenial, tool string, action member[string]) []openCodeDenial {
	if action.value == "deny" {
		return append(denials, openCodeDenial{tool: tool, pattern: action.name})
	}
	for i, denial := range denials {
		if tool == denial.tool || tool == "*" {
			denials[i].spared = append(denial.spared, action.name)
		}
	}
	return denials
}

func (s *settingsReader) readOpenCodeDenial(quote Quote, denial openCodeDenial) {
	switch {
	case slices.Contains(denial.spared, "*"):
		s.draft.Refuse(quote, errOverruled)
	case denial.tool == "bash":
		s.forbidOpenCodeCommand(quote, denial)
	case denial.tool == "read":
		s.forbidOpenCodePaths(quote, schemas.ForbiddenReadsKey, denial)
	case denial.tool == "edit":
		s.forbidOpenCodePaths(quote, schemas.ForbiddenWritesKey, denial)
	case denial.pattern == "*":
		s.draft.Refuse(quote, errWholeTool)
	default:
		s.draft.Refuse(quote, errOtherTool)
	}
}

func (s *settingsReader) forbidOpenCodeCommand(quote Quote, denial openCodeDenial) {
	start := strings.TrimSpace(strings.TrimSuffix(denial.pattern, "*"))
	overrules := func(spared string) bool {
		plainStart, _, _ := strings.Cut(strings.ReplaceAll(spared, "?", "*"), "*")
		return startAlike(plainStart, start)
	}
	switch {
	case !strings.Contains(denial.pattern, "*"):
		s.draft.Refuse(quote, errOneCommand)
	case slices.ContainsFunc(denial.spared, overrules):
		s.draft.Refuse(quote, errOverruled)
	default:
		s.forbidCommand(quote, start)
	}
}

func (s *settingsReader) forbidOpenCodePaths(quote Quote, key schemas.CheckKey, denial openCodeDenial) {
	pattern, err := openCodePattern(denial.pattern)
	if err != nil {
		s.draft.Refuse(quote, err)
		return
	}
	var allowed, exceptions []string
	for _, typed := range denial.spared {
		spared, err := openCodePattern(typed)
		if err != nil && isInVault(typed) {
			s.draft.Refuse(quote, errOverruled)
			return
		}
		if err == nil && mayOverlap(pattern, spared) {
			allowed = append(allowed, spared)
			exceptions = append(exceptions, "!"+spared)
		}
	}
	if pattern == "**" && key == schemas.ForbiddenWritesKey && len(allowed) > 0 {
		s.allowOnlyEdits(quote, allowed)
		return
	}
	s.forbidPaths(quote, key, bindsFileTools, append([]string{pattern}, exceptions...))
}

// allowOnlyEdits takes "deny all but these", which stops the agent's own tools and not the vault's scripts.
func (s *settingsReader) allowOnlyEdits(quote Quote, patterns []string) {
	places := schemas.Patterns(patterns...)
	hasScripts := s.hasScripts()
	for i := range places {
		places[i].ByHand = hasScripts
	}
	s.draft.addOrRefuse(Rule{Quote: quote, Keys: schemas.Expected{AllowedWrites: places}})
}

var stars = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*+`) })

// openCodePattern translates a pattern that is matched against a whole path, and whose star also matches a slash.
func openCodePattern(typed string) (string, error) {
	if !isInVault(typed) {
		return "", errOutside
	}
	if strings.ContainsAny(typed, `?[{\`) || strings.HasSuffix(typed, "/") {
		return "", errWildcards
	}
	parts := strings.Split(stars().ReplaceAllString(typed, "*"), "/")
	for i, part := range parts {
		isLast := i == len(parts)-1
		afterStar, startsOpen := strings.CutPrefix(part, "*")
		if isLast { // Ours too matches all that lies below a name.
			afterStar = strings.TrimSuffix(afterStar, "*")
		}
		switch {
		case strings.Contains(afterStar, "*"):
			return "", errWildcards
		case part == "*" && isLast:
			parts[i] = "**"
		case part == "*":
			parts[i] = "*/**"
		case startsOpen:
			parts[i] = "**/" + part
		}
	}
	pattern := strings.Join(parts, "/")
	if pattern == "**" {
		return pattern, nil
	}
	return fromRoot(pattern), nil
}
