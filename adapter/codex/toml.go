package codex

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// table is a TOML table for the command line. Its values are TOML already.
// A name with a dot can be given only this way, since the CLI splits a setting's key at every dot.
type table map[string]string

func (t table) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(t)) {
		pairs = append(pairs, quote(key)+"="+t[key])
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// quote makes a TOML string. Go's own quoting has escapes that TOML lacks.
func quote(text string) string {
	var escaped strings.Builder
	for _, char := range text {
		if char == '"' || char == '\\' || unicode.IsControl(char) {
			fmt.Fprintf(&escaped, `\u%04X`, char)
		} else {
			escaped.WriteRune(char)
		}
	}
	return `"` + escaped.String() + `"`
}
