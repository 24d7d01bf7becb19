package rules

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/vaultgate/migrate/internal/vault/shell"
	"github.com/vaultgate/migrate/schemas"
)

// Codex's rules are a Starlark program. Only the calls that spell their values out are read, and none is run.

// starlarkToken is a comment, a string of any of the four kinds, a name or one sign.
var starlarkToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S`)
})

// mostCodexCommands bounds what the alternatives of one rule multiply to.
const mostCodexCommands = 100

var errComputed = errors.New("its pattern is computed, or has too many alternatives")

// prefixRule is one call of prefix_rule.
type prefixRule struct {
	// arguments holds the tokens of each, with its name if it has one.
	arguments [][]string
	// isNested means that the call stands in a loop, a function or a condition.
	isNested bool
}

func (s *settingsReader) readCodex() {
	for _, name := range s.filesIn(".codex/rules", ".rules") {
		// The strictest rule that matches decides, so no other rule narrows one that forbids.
		for _, rule := range prefixRules(s.text(name)) {
			decision := strings.Trim(strings.Join(rule.argument("decision", 1), ""), `"'`)
			if decision == "" || decision == "allow" || decision == "prompt" {
				continue
			}
			pattern := rule.argument("pattern", 0)
			quote := Quote{File: name, Text: "pattern = " + strings.ReplaceAll(strings.Join(pattern, ""), ",", ", ")}
			commands := codexCommands(pattern)
			if rule.isNested || decision != "forbidden" || len(commands) == 0 {
				s.draft.Refuse(quote, errComputed)
				continue
			}
			quote.Text += `, decision = "forbidden"`
			for _, command := range commands {
				s.forbidCommand(quote, command)
			}
		}
	}
}

func prefixRules(text string) []prefixRule {
	var rules []prefixRule
	var open *prefixRule
	depth := 0
	for _, span := range starlarkToken().FindAllStringIndex(text, -1) {
		token := text[span[0]:span[1]]
		switch token {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		switch {
		case strings.HasPrefix(token, "#"):
		case token == "prefix_rule":
			open = &prefixRule{isNested: span[0] > 0 && text[span[0]-1] != '\n'}
			depth = 0
		case open == nil:
		case depth <= 0:
			rules = append(rules, *open)
			open = nil
		case len(open.arguments) == 0, depth == 1 && token == ",":
			open.arguments = append(open.arguments, nil)
		default:
			last := len(open.arguments) - 1
			open.arguments[last] = append(open.arguments[last], token)
		}
	}
	return rules
}

// argument gives the tokens of a value, which is passed by its name or by its position.
func (r prefixRule) argument(name string, position int) []string {
	for i, tokens := range r.arguments {
		isNamed := len(tokens) > 1 && tokens[1] == "="
		if isNamed && tokens[0] == name {
			return tokens[2:]
		}
		if !isNamed && i == position {
			return tokens
		}
	}
	return nil
}

// codexCommands spells out a pattern such as ["git", ["push", "pull"]]. It gives none for any other expression.
func codexCommands(pattern []string) []string {
	tokens := slices.Clone(pattern)
	for i, token := range tokens {
		if len(token) > 1 && token[0] == '\'' {
			tokens[i] = `"` + token[1:len(token)-1] + `"`
		}
		if token == "]" && i > 0 && tokens[i-1] == "," {
			tokens[i-1] = ""
		}
	}
	var words []schemas.Alternatives
	if err := json.Unmarshal([]byte(strings.Join(tokens, "")), &words); err != nil || len(words) == 0 {
		return nil
	}
	commands := []string{""}
	for _, alternatives := range words {
		if len(commands)*len(alternatives) > mostCodexCommands {
			return nil
		}
		var longer []string
		for _, start := range commands {
			for _, word := range alternatives {
				longer = append(longer, start+" "+shell.Quote(word))
			}
		}
		commands = longer
	}
	return commands
}
