package glob

import (
	"cmp"
	"path"
	"slices"
	"strings"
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

// Meant names the existing folder or file that a pattern was probably meant for, if it matches none of the paths
// only because of an accent, a space, a sign or one letter. A boundary with such a slip guards nothing, in silence.
func Meant(pattern string, paths []string) string {
	if strings.HasPrefix(pattern, "!") || slices.ContainsFunc(paths, New(pattern).Match) {
		return ""
	}
	typed := strings.Split(Fold(strings.TrimSpace(pattern)), "/")
	if wild := slices.IndexFunc(typed, IsPattern); wild >= 0 {
		typed = typed[:wild]
	}
	var meant string
	var deepest int
	for _, name := range paths {
		parts, same := strings.Split(name, "/"), 0
		for same < min(len(typed), len(parts)) && typed[same] == Fold(parts[same]) {
			same++
		}
		if same > deepest { // So much of the pattern exists as it was typed.
			meant, deepest = "", same
		}
		if meant == "" && same == deepest && same < min(len(typed), len(parts)) && isSlip(bare(typed[same]), bare(parts[same])) {
			meant = path.Join(parts[:same+1]...)
		}
	}
	return meant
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
