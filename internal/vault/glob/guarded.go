package glob

import (
	"cmp"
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

// Guarded lists what each boundary guards, a list for each, since a pattern can make exceptions to those before it.
func Guarded(want schemas.Expected) [][]string {
	lists := [][]string{want.ForbiddenReads, want.ForbiddenWrites, want.ImmutablePaths, want.WriteOncePaths, want.AppendOnlyPaths, want.PrivateText.Sinks}
	for _, archive := range want.Archives {
		lists = append(lists, []string{"./" + archive.From, "./" + archive.To})
	}
	for _, transition := range want.ForbiddenTransitions {
		lists = append(lists, []string{transition.To}, []string{cmp.Or(transition.From, transition.To)})
	}
	return slices.DeleteFunc(lists, func(list []string) bool { return len(list) == 0 })
}

// CheckTyping refuses a boundary that is plainly mistyped, and so would guard nothing.
func CheckTyping(want schemas.Expected) error {
	for _, pattern := range slices.Concat(Guarded(want)...) {
		if advice := mistyped(strings.TrimSpace(pattern)); advice != "" {
			return fmt.Errorf("the pattern %.200q would guard nothing; %s", pattern, advice)
		}
	}
	return nil
}

func mistyped(pattern string) (advice string) {
	lastGroup := pattern[strings.LastIndexAny(pattern, "{}")+1:]
	switch {
	case HasLostBackslash(pattern):
		return `use / between folders, or write each backslash as \\`
	case strings.HasPrefix(pattern, "“") && strings.HasSuffix(pattern, "”"), strings.HasPrefix(pattern, "‘") && strings.HasSuffix(pattern, "’"):
		return "use straight quotes, not curly ones"
	case strings.ContainsAny(pattern, "$%:") && absoluteStart().MatchString(pattern):
		return "write it from the vault's root, as in daily/**"
	case strings.Count(pattern, "{") > strings.Count(pattern, "}") && strings.Contains(lastGroup, ","):
		return "close its brace"
	}
	return ""
}

var absoluteStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\$\{?[A-Z_]{3,}\}?|%\w+%|file:)[/\\]`) })

// Meant names the existing folder or file that a pattern was probably meant for, if it matches none of the paths
// only because of an accent, a space, a sign or one letter. A boundary with such a slip guards nothing, in silence.
// It is sure only of a folder with the very same letters: anything else may be a name that must not be made.
func Meant(pattern string, paths []string) (meant string, sure bool) {
	if strings.HasPrefix(pattern, "!") || slices.ContainsFunc(paths, New(pattern).Match) {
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
	var deepest int
	for _, name := range paths {
		parts, same := strings.Split(name, "/"), 0
		for same < min(len(typed), len(parts)) && typed[same] == Fold(parts[same]) {
			same++
		}
		if same > deepest { // So much of the pattern exists as it was typed.
			meant, sure, deepest = "", false, same
		}
		if meant == "" && same == deepest && same < min(len(typed), len(parts)) && isSlip(bare(typed[same]), bare(parts[same])) {
			meant, sure = path.Join(parts[:same+1]...), same < folders && slices.Equal(bare(typed[same]), bare(parts[same]))
		}
	}
	return meant, sure
}

// bare keeps a name's letters and digits, and any sign that it starts with: .trash is not trash.
func bare(name string) (kept []rune) {
	for i, r := range norm.NFD.String(strings.ToLower(strings.TrimSpace(name))) {
		if i == 0 || unicode.IsLetter(r) || unicode.IsDigit(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// isSlip reports whether two names are the same, or longer ones differ by a letter added, dropped or swapped with the next.
// A changed letter or any digit is more often another name, as with work and word, or two dates.
func isSlip(a, b []rune) bool {
	short := max(len(a), len(b)) < 5
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	differing := slices.Concat(a, b)
	swapped := len(a) == 2 && slices.Equal(b, []rune{a[1], a[0]})
	return len(differing) == 0 || !short && unicode.IsLetter(differing[0]) && (len(differing) == 1 || swapped)
}
