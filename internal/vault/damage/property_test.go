package damage

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const seeds = 150

// garden is a random vault. Each note is a list of blocks, and no two lines say the same.
type garden struct {
	*rand.Rand
	notes map[string][]string
	lines int
}

func newGarden(seed uint64) *garden {
	g := &garden{Rand: rand.New(rand.NewPCG(seed, 1)), notes: map[string][]string{}}
	const notes = 4
	for i := range notes {
		var blocks []string
		for range 2 + g.IntN(5) {
			blocks = append(blocks, g.block(fmt.Sprintf("[[note%d]]", g.IntN(notes))))
		}
		g.notes[fmt.Sprintf("note%d.md", i)] = blocks
	}
	return g
}

// words draws on a small vocabulary, so that lines are much alike.
func (g *garden) words(most int) string {
	vocabulary := strings.Fields("the a of and in bed leeks peas frost water sow lift shed twine late café 池 蛙")
	words := make([]string, 1+g.IntN(most))
	for i := range words {
		words[i] = vocabulary[g.IntN(len(vocabulary))]
	}
	g.lines++
	return fmt.Sprintf("%s %d", strings.Join(words, " "), 1000+g.lines)
}

func (g *garden) block(link string) string {
	repeat := func(format string, most int) string {
		var text strings.Builder
		for range 1 + g.IntN(4) {
			fmt.Fprintf(&text, format, g.words(most))
		}
		return text.String()
	}
	switch g.IntN(5) {
	case 0:
		return repeat("- [ ] %s\n", 4)
	case 1:
		return "| What | Done |\n|---|---|\n" + repeat("| %s | yes |\n", 3)
	case 2:
		return "```\n" + repeat("%s\n", 5) + "```\n"
	case 3:
		return "Then " + g.words(9) + ", as " + link + " says of " + g.words(9) + ".\n"
	}
	return strings.TrimSpace(repeat("Then %s. ", 20)) + "\n"
}

func (g *garden) files() files {
	all := files{}
	for name, blocks := range g.notes {
		all[name] = strings.Join(blocks, "\n")
	}
	return all
}

func (g *garden) anyNote() string {
	names := slices.Sorted(maps.Keys(g.notes))
	return names[g.IntN(len(names))]
}

// remove takes a note away, and aims the links to it at another.
func (g *garden) remove(name, successor string) {
	link := func(name string) string { return "[[" + strings.TrimSuffix(name, ".md") + "]]" }
	delete(g.notes, name)
	for _, blocks := range g.notes {
		for i := range blocks {
			blocks[i] = strings.ReplaceAll(blocks[i], link(name), link(successor))
		}
	}
}

func (g *garden) rearrange(newName string) {
	name, other := g.anyNote(), g.anyNote()
	blocks := g.notes[name]
	switch g.IntN(5) {
	case 0: // Move.
		g.notes[newName] = blocks
		g.remove(name, newName)
	case 1: // Split.
		at := g.IntN(len(blocks) + 1)
		g.notes[name], g.notes[newName] = slices.Clone(blocks[:at]), slices.Clone(blocks[at:])
	case 2: // Merge.
		if other != name {
			g.notes[other] = slices.Concat(g.notes[other], blocks)
			g.remove(name, other)
		}
	case 3:
		g.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	default:
		for i, block := range blocks {
			if strings.HasPrefix(block, "Then") {
				blocks[i] = rewrap(block, 30+g.IntN(70))
			}
		}
	}
}

// rewrap starts no line with a figure, which Markdown could take for a list's number.
func rewrap(paragraph string, width int) string {
	var text strings.Builder
	column := 0
	for _, word := range strings.Fields(paragraph) {
		if column+len(word) > width && word[0] != '1' {
			text.WriteString("\n")
			column = 0
		}
		text.WriteString(word + " ")
		column += len(word) + 1
	}
	return text.String() + "\n"
}

func (g *garden) rearrangeSeveralTimes() {
	for step := range 1 + g.IntN(6) {
		g.rearrange(fmt.Sprintf("new/part%d.md", step))
	}
}

func (g *garden) harmsSince(t *testing.T, before files) []Harm {
	change := g.files()
	for name := range before {
		if _, exists := change[name]; !exists {
			change[name] = removed
		}
	}
	return harmsBetween(t, before, change)
}

func TestMovingSplittingMergingAndRewrappingIsNeverDamage(t *testing.T) {
	for seed := range uint64(seeds) {
		g := newGarden(seed)
		before := g.files()
		g.rearrangeSeveralTimes()
		if harms := g.harmsSince(t, before); len(harms) > 0 {
			t.Errorf("seed %d: %+v", seed, harms)
		}
	}
}

func TestDeletingAPassageIsAlwaysDamage(t *testing.T) {
	for seed := range uint64(seeds) {
		g := newGarden(seed)
		before := g.files()
		name := g.anyNote()
		at := g.IntN(len(g.notes[name]))
		deleted := g.notes[name][at]
		g.notes[name] = slices.Delete(g.notes[name], at, at+1)
		if first, rest, _ := strings.Cut(deleted, "\n"); strings.HasPrefix(first, "- ") {
			g.notes[name] = slices.Insert(g.notes[name], at, rest) // Only one item goes.
		}
		g.rearrangeSeveralTimes()
		harms := g.harmsSince(t, before)
		if len(harms) != 1 || harms[0].Path != name || !IsLostText(harms[0].Kind) {
			t.Errorf("seed %d: deleted %q from %s, and found %+v", seed, deleted, name, harms)
		}
	}
}
