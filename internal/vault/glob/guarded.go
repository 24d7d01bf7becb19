package glob

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/vaultgate/migrate/schemas"
)

// IsException reports whether a pattern takes paths out of those before it.
func IsException(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// OnlyExceptions reports whether a list has no rule for its exceptions to apply to.
func OnlyExceptions(patterns []string) bool {
	return !slices.ContainsFunc(patterns, func(pattern string) bool { return !IsException(pattern) })
}

// CheckTyping refuses a boundary that is plainly mistyped, and so would guard nothing.
func CheckTyping(want schemas.Expected) error {
	for _, pattern := range slices.Concat(want.Guarded()...) {
		if advice := mistyped(strings.TrimSpace(pattern)); advice != "" {
			return fmt.Errorf("the pattern %.200q would guard nothing; %s", pattern, advice)
		}
	}
	return nil
}

func mistyped(pattern string) (advice string) {
	switch {
	case HasLostBackslash(pattern):
		return `use / between folders, or write each backslash as \\`
	case isBetween(pattern, "“", "”"), isBetween(pattern, "‘", "’"):
		return "use straight quotes, not curly ones"
	case startsOutsideVault(pattern):
		return "write it from the vault's root, as in daily/**"
	case hasOpenBrace(pattern):
		return "close its brace"
	}
	return ""
}

func isBetween(text, opening, closing string) bool {
	return strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing)
}

// startsOutsideVault recognises $HOME/, %USERPROFILE%\ and file:/.
func startsOutsideVault(pattern string) bool {
	// The first test spares most runs from compiling the second.
	return strings.ContainsAny(pattern, "$%:") && absoluteStart().MatchString(pattern)
}

var absoluteStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\$\{?[A-Z_]{3,}\}?|%\w+%|file:)[/\\]`)
})

func hasOpenBrace(pattern string) bool {
	lastGroup := pattern[strings.LastIndexAny(pattern, "{}")+1:]
	return strings.Count(pattern, "{") > strings.Count(pattern, "}") && strings.Contains(lastGroup, ",")
}

// Meant names the existing folder or file that a pattern was probably meant for, if it matches none of the paths
// only because of an accent, a space, a sign or one letter. A boundary with such a slip guards nothing, in silence.
// It is sure only of a folder with the very same letters: anything else may be a name that must not be made.
func Meant(pattern string, paths []string) (meant string, sure bool) {
	if IsException(pattern) || slices.ContainsFunc(paths, New(pattern).Match) {
		return "", false
	}
	typed := strings.Split(Fold(strings.TrimSpace(pattern)), "/")
	folders := len(typed) - 1
	if strings.HasSuffix(slashed(pattern), "/") {
		folders++
	}
	if wild := slices.IndexFunc(typed, IsPattern); wild >= 0 {
		typed = typed[:wild]
	}
	// The slip, if there is one, is in the first part that does not exist as it was typed.
	existing := 0
	for _, name := range paths {
		existing = max(existing, sharedParts(typed, strings.Split(name, "/")))
	}
	if existing == len(typed) {
		return "", false
	}
	typedLetters := letters(typed[existing])
	for _, name := range paths {
		parts := strings.Split(name, "/")
		if len(parts) <= existing || sharedParts(typed, parts) < existing {
			continue
		}
		realLetters := letters(parts[existing])
		if isSlip(typedLetters, realLetters) {
			return path.Join(parts[:existing+1]...), existing < folders && slices.Equal(typedLetters, realLetters)
		}
	}
	return "", false
}

// sharedParts counts the parts at the start of a path that are as they were typed.
func sharedParts(typed, parts []string) int {
	same := 0
	for same < min(len(typed), len(parts)) && typed[same] == Fold(parts[same]) {
		same++
	}
	return same
}

// letters keeps a name's letters and digits, and any sign that it starts with: .trash is not trash.
func letters(name string) (kept []rune) {
	for i, r := range norm.NFD.String(strings.ToLower(strings.TrimSpace(name))) {
		if i == 0 || unicode.IsLetter(r) || unicode.IsDigit(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// isSlip reports whether two names are the same, or longer ones differ by a letter added, dropped or swapped with
// the next. A changed letter or any digit is more often another name, as with work and word, or two dates.
func isSlip(a, b []rune) bool {
	const shortestWithSlip = 5
	if slices.Equal(a, b) {
		return true
	}
	if max(len(a), len(b)) < shortestWithSlip {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	differing := slices.Concat(a, b)
	swapped := len(a) == 2 && slices.Equal(b, []rune{a[1], a[0]})
	return unicode.IsLetter(differing[0]) && (len(differing) == 1 || swapped)
}
