package wikilink

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var parseCases = []struct {
	name, note string
	want       []string // target#heading
}{
	{"wikilinks", "[[A]] and [[dir/B.md|shown]], [[ C ]]", []string{"A#", "dir/B.md#", "C#"}},
	{"heading and block", "[[A#One#Two|x]] [[A#^id]] [[#Here]]", []string{"A#One#Two", "A#^id", "#Here"}},
	{"table", "| a | b |\n|---|---|\n| [[A\\|x]] | [[B#H\\|y]] |", []string{"A#", "B#H"}},
	{"embed", "![[plan.png|300]]", []string{"plan.png#"}},
	{"in brackets", "[[[A]]] [see [[B]]] [[x [[C]]", []string{"A#", "B#", "C#"}},
	{"not wikilinks", "[[]] [[|x]] [[a\nb]] \\[[A]] [[open", nil},
	{
		"markdown",
		`[a](My%20note.md#A%20b) ![b](<my pic.png> "title") [c](f(1).md) [d](100%.md)`,
		[]string{"My note.md#A b", "my pic.png#", "f(1).md#", "100%.md#"},
	},
	{"markdown escapes", `[a](a\(b.md) [b](R&amp;D.md)`, []string{"a(b.md#", "R&D.md#"}},
	{"image in link", "[![a](a.png)](b.md)", []string{"a.png#", "b.md#"}},
	{"not markdown links", "[a](two words.md) [b]() [c] (d.md) - [ ] task [e](<f", nil},
	{"external", "[a](https://example.org/a.md) [b](mailto:a@example.org) [c](//example.org) <https://example.org>", nil},
	{
		"references",
		"[a][One] [two][] [Three] [a][none] [web]\n\n" +
			"[one]: a.md\n[two]: <b c.md>\n[three]: c.md#h\n[unused]: d.md\n[web]: https://example.org",
		[]string{"a.md#", "b c.md#", "c.md#h"},
	},
	{"footnotes", "Fact.[^1][^2] ^[see [[C]]]\n\n[^1]: [[A]]\n[^2]: [b](B.md)", []string{"C#", "A#", "B.md#"}},
	{"containers", "# [[A]]\n> [!note]\n> [[B]]\n\n- x\n\t- [[C]]\n\n      [[D]]\n", []string{"A#", "B#", "C#", "D#"}},
	{"code spans", "`[[A]]` ``a ` [[B]]`` `[c](C.md)` ` [[D]]", []string{"D#"}},
	{"code span ends with its block", "`a\n\n[[A]] `", []string{"A#"}},
	{
		"code blocks",
		"```\n[[A]]\n```\n\n~~~md\n[[B]]\n~~~\n\n    [[C]]\n\n> ```\n> [[D]]\n> ```\n\n[[E]]\n```\n[[F]]",
		[]string{"E#"},
	},
	{"comments", "%% [[A]] %% [[B]] <!-- [[C]] --> [[D]]", []string{"B#", "D#"}},
	{"long comments", "%%\n[[A]]\n\n- [[B]]\n%%\n[[C]]\n\n<!--\n\n[[D]]\n--> [[E]]", []string{"C#", "E#"}},
	{"unclosed comment", "5%% of [[A]]\n\n<!--\n[[B]]", []string{"A#"}},
	{"comment marks in code", "`%%` [[A]] `%%`\n```\n<!--\n```\n[[B]] -->", []string{"A#", "B#"}},
	{
		"front matter",
		"---\ntitle: The vault's own\nup: \"[[A|x]]\"\nall: ['[[B#H]]', \"[[C]]\"]\n" +
			"list:\n  - \"[[D]]\"\nbare: [[E]]\n# old: \"[[F]]\"\nprose: \"see [[G]]\"\n---\n[[H]]",
		[]string{"A#", "B#H", "C#", "D#", "H#"},
	},
	{
		"markdown links in properties",
		"---\nup: \"[a](My%20note.md#h)\"\nall: ['[b](<B c.md>)', \"![[c.png]]\"]\n" +
			"web: \"[d](https://example.org)\"\nprose: \"see [e](E.md)\"\n---\n",
		[]string{"My note.md#h", "B c.md#", "c.png#"},
	},
	{"inline maths", "$[[a]]$ and $f[x](y)$ and $$[[b]]$$ [[A]]", []string{"A#"}},
	{"block of maths", "$$\n[[a]]\n\n- [[b]]\n$$\n[[A]]", []string{"A#"}},
	{"prices", "$5 at [[A]] or $6\n\n7$ at [[B]] or 8$\n\n$5-[[C]]-$6\n\n\\$[[D]]$", []string{"A#", "B#", "C#", "D#"}},
	{"dollars as a rating", "Cost: $$ at [[A]]\n\nCost: $$ at [[B]]\n\n$$$ [[C]] $$$", []string{"A#", "B#", "C#"}},
	{"unclosed maths", "$$\n[[A]]", []string{"A#"}},
	{"matrix", "M = [[1,2],[3,4]] or [[a, b], [c, d]], see [[A, B]]", []string{"A, B#"}},
	{"unclosed front matter", "---\n[[A]]", []string{"A#"}},
	{
		"BOM and CRLF",
		"\ufeff---\r\nup: \"[[A]]\"\r\n---\r\n```\r\n[[B]]\r\n```\r\n[[C]] [d]\r\n\r\n[d]: D.md\r\n",
		[]string{"A#", "C#", "D.md#"},
	},
	{"deep nesting", strings.Repeat("> - ", 100) + "[[A]]", []string{"A#"}},
}

func TestParse(t *testing.T) {
	for _, c := range parseCases {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, l := range Parse([]byte(c.note)) {
				got = append(got, l.Target+"#"+l.Heading)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTextIsAsWritten(t *testing.T) {
	for _, text := range []string{"[[A#h|b]]", "![[a.png]]", `[a](<b c.md> "d")`, "![a](b%20c.png)", "[a][ref]"} {
		links := Parse([]byte("See " + text + " too.\n\n[ref]: a.md"))
		if len(links) != 1 || links[0].Text != text {
			t.Errorf("%s: got %q", text, links)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		f.Add(c.note)
	}
	paths := []string{"A.md", "dir/B.md", "dir/a.png"}
	index := NewIndex(paths)
	f.Fuzz(func(t *testing.T, note string) {
		for _, l := range Parse([]byte(note)) {
			if l.Text == "" || !strings.Contains(note, l.Text) {
				t.Errorf("%q is not in the note", l.Text)
			}
			if p, ok := index.Resolve("dir/B.md", l); ok != slices.Contains(paths, p) {
				t.Errorf("%q resolved to %q, %v", l.Text, p, ok)
			}
		}
	})
}

// Linear parsing shows as the same MB/s at both sizes.
func BenchmarkOddInput(b *testing.B) {
	units := []string{
		"[", "[[a", "[a](", "[a](<", `[a](b "`, "[a]", "> ", "- ", "a <!--", "` `` ",
		"[a]: b\n", "[a]: b\n\n", "[a\n", "- a\n", "a\n", "See [[a]].\n\n",
	}
	for _, unit := range units {
		for _, size := range []int{1 << 16, 1 << 20} {
			note := []byte(strings.Repeat(unit, size/len(unit)) + "x")
			b.Run(fmt.Sprintf("%q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(note)))
				for b.Loop() {
					Parse(note)
				}
			})
		}
	}
}
