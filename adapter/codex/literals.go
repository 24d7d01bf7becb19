package codex

import (
	"regexp"
	"strings"
	"sync"

	"github.com/vaultgate/migrate/adapter/internal/stream"
)

// literal is a string in JavaScript or JSON.
type literal struct {
	// key is "cmd", "workdir" or "shell" if the string is the value of one of those, and otherwise empty.
	key   string
	value string
	// whole says that nothing is added to it, or put into it, as the script runs.
	whole bool
}

// literalPattern captures a string with its quotes, the key before it and any + after it.
var literalPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		key          = `(?:["']?\b(cmd|workdir|shell)["']?\s*:\s*)?`
		doubleQuoted = `"(?:[^"\\]|\\.)*"`
		singleQuoted = `'(?:[^'\\]|\\.)*'`
		template     = "`(?:[^`\\\\]|\\\\.)*`"
		plus         = `(\s*\+)?`
	)
	return regexp.MustCompile(`(?s)` + key + `(` + doubleQuoted + `|` + singleQuoted + `|` + template + `)` + plus)
})

// literalFrom reads one match of [literalPattern].
func literalFrom(match []string) literal {
	key, quoted, plus := match[1], match[2], match[3]
	interpolates := quoted[0] == '`' && strings.Contains(quoted, "${")
	return literal{key: key, value: unquote(quoted), whole: plus == "" && !interpolates}
}

func withoutLiterals(source string) string { return literalPattern().ReplaceAllString(source, "") }

// unquote reads a string as JSON, or else with the commonest escapes of JavaScript.
func unquote(quoted string) string {
	var value string
	if err := stream.Decode([]byte(quoted), &value); err == nil {
		return value
	}
	escapes := strings.NewReplacer(
		`\\`, `\`,
		`\n`, "\n",
		`\t`, "\t",
		`\'`, "'",
		`\"`, `"`,
		"\\`", "`",
		`\$`, "$",
	)
	return escapes.Replace(quoted[1 : len(quoted)-1])
}
