package author

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/doc"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/glob"
)

// AsFolder writes a path with a final slash, so that "context" is not read as a word of its sentence.
func AsFolder(dir string) string { return strings.TrimSuffix(dir, "/") + "/" }

// ShowParts lists what a context took from a vault, and all that it left out.
func ShowParts(t *doc.Terminal, parts fixtures.Parts) {
	var rows []doc.Row
	taken := byValue(parts.Taken)
	for _, part := range slices.Sorted(maps.Keys(taken)) {
		for _, line := range sumUp(taken[part], 1) {
			rows = append(rows, doc.Row{Cells: []string{part, line}})
		}
	}
	t.Table([]string{"part", "taken from the vault"}, rows)
	if parts.ContractFrom != "" {
		t.Wrap(doc.Plain, "", fmt.Sprintf("Copied %s to %s too, so that every CLI finds it.",
			parts.ContractFrom, fixtures.Contract))
	}
	left := byValue(parts.Left)
	for _, reason := range slices.Sorted(maps.Keys(left)) {
		lines := left[reason]
		if len(lines) > mostListed {
			lines = []string{strings.Join(lines, ", ")}
		}
		for _, line := range lines {
			t.Wrap(doc.Unsure, "Left out ", line+": "+reason+".")
		}
	}
	showRest(t, parts.Rest)
}

func showRest(t *doc.Terminal, rest map[string]int) {
	var counts []string
	total := 0
	for _, folder := range slices.Sorted(maps.Keys(rest)) {
		counts = append(counts, fmt.Sprintf("%s/ (%d)", cmp.Or(folder, "."), rest[folder]))
		total += rest[folder]
	}
	if total > 0 {
		t.Wrap(doc.Plain, "Left out ", phrase.Count(total, "other file")+", in "+strings.Join(counts, ", ")+".")
	}
}

// byValue lists the names that share each value, in order.
func byValue(values map[string]string) map[string][]string {
	names := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		names[values[name]] = append(names[values[name]], name)
	}
	return names
}

// More files than this, in one folder or with one reason, share a line.
const mostListed = 3

// sumUp gives a line for each file, or one for a folder at that depth which holds many.
func sumUp(names []string, depth int) []string {
	folders := map[string]string{}
	for _, name := range names {
		folders[name] = name
		if above := glob.Above(name); len(above) >= depth {
			folders[name] = above[len(above)-depth]
		}
	}
	var lines []string
	groups := byValue(folders)
	for _, folder := range slices.Sorted(maps.Keys(groups)) {
		files := groups[folder]
		switch {
		case len(files) <= mostListed:
			lines = append(lines, files...)
		case depth == 1 && strings.HasPrefix(folder, "."):
			lines = append(lines, sumUp(files, 2)...) // A CLI's folder holds things of several kinds.
		default:
			lines = append(lines, fmt.Sprintf("%s/ (%d files)", folder, len(files)))
		}
	}
	return lines
}
