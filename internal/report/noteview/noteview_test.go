package noteview

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// render leaves out the direction that every list is given.
func render(v Versions) string {
	return strings.ReplaceAll(string(new(Renderer).Render(v)), ` dir="auto"`, "")
}

func TestMarkdownAsObsidianWritesIt(t *testing.T) {
	long := strings.Repeat("long ", 15) + "line"
	for source, want := range map[string]string{
		"# A *b*\n\n**c** ~~d~~ `*e*` \\*": `<p class="h1">A <i>b</i></p><p><b>c</b> <s>d</s> <code>*e*</code> *</p>`,
		"\ufeff---\r\ntags:\r\n  - a\r\n  - b\r\nnot yaml\r\n---\r\nc\r\n": `<table class="properties">` +
			"<tr class=\"row\"><td>tags<td>a\nb</tr><tr class=\"row\"><td><td>not yaml</tr></table><p>c</p>",
		"~5 or ~6, a ~~~b~~~ c~~":     "<p>~5 or ~6, a ~~~b~~~ c~~</p>",
		"[[a#b]], [[c|d]] ![[e.png]]": "<p><u>a#b</u>, <u>d</u> <small>(c) embed:</small> <u>e.png</u></p>",
		"[a](b) ![c](d)":              "<p><u>a</u> <small>(b) image:</small> <u>c</u> <small>(d)</small></p>",
		"a|b\n-|-\n[[c|d]]|e\\|f|g": `<table><tr class="header"><td>a<td>b</tr>` +
			`<tr class="row"><td><u>d</u> <small>(c)</small><td>e|f<td>g</tr></table>`,
		"- [x] a\n  - b\n- [/] c": `<ul><li class="task"><p>☑ a</p><ul><li><p>b</p></li></ul></li>` +
			`<li class="task"><p>[/] c</p></li></ul>`,
		"3. a\n3. b":                 `<ol start="3"><li value="3"><p>a</p></li><li value="4"><p>b</p></li></ol>`,
		"> [!tip]- A\n> b":           `<blockquote class="callout"><p class="title">tip: A</p><p>b</p></blockquote>`,
		"a[^1]\n\n[^1]: b\n\n[c]: d": "<p>a<sup>[1]</sup></p><p><sup>[1]</sup>: b</p><p>[c]: d</p>",
		"```js\n  # a\n```":          "<div class=\"code\"><p class=\"line\">```js</p><p class=\"line\">  # a</p></div>",
		"$a*b*c$ <!-- d --> <br>":    "<p>$a*b*c$ &lt;!-- d --&gt; &lt;br&gt;</p>",
		"![[a.png|200]]":             "<p><small>embed:</small> <u>a.png</u> <small>(200)</small></p>",
		"א\u200f!":                   "<p>א&rlm;!</p>",
		"short\nlines":               `<p>short</p><p class="continued">lines</p>`,
		"**over\ntwo** lines":        "<p><b>over\ntwo</b> lines</p>",

		long + "\nwrapped":    "<p>" + long + " wrapped</p>",
		long + "\n[[a]]":      "<p>" + long + " <u>a</u></p>",
		long + "\n2027-03-09": "<p>" + long + `</p><p class="continued">2027-03-09</p>`,
	} {
		if got := render(Versions{After: Markdown(source)}); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestMarks(t *testing.T) {
	version := func(source string) *Text {
		if source == "" {
			return nil
		}
		return Markdown(source)
	}
	for name, test := range map[string]struct{ before, after, other, want string }{
		"an edit": {
			before: "It weighed nine pounds.", after: "It weighed ten pounds.",
			want: "<p>It weighed <del>nine</del> <ins>ten</ins> pounds.</p>",
		},
		"an edit at the start": {
			before: "- [ ] Lime it", after: "- [x] Lime it",
			want: `<ul><li class="task"><p><del>☐</del> <ins>☑</ins> Lime it</p></li></ul>`,
		},
		"a short line that changes at both ends": {
			before: "- [ ] Plant", after: "- [x] Plant out",
			want: `<ul><li class="task"><p><del>☐</del> <ins>☑</ins> Plant <ins>out</ins></p></li></ul>`,
		},
		"both add, in other words": {
			before: "a", after: "a\n\nSown in May", other: "a\n\nSown in June",
			want: "<p>a</p><p><ins>Sown in</ins> <mark>May</mark></p>",
		},
		"two new notes": {
			after: "Sown in May\n\nb", other: "Sown in June\n\nb",
			want: "<p>Sown in <mark>May</mark></p><p>b</p>",
		},
		"a removed paragraph": {
			before: "a\n\nb\n\nc", after: "a\n\nc",
			want: `<p>a</p><p class="gone"><del>b</del></p><p>c</p>`,
		},
		"a link that leads elsewhere": {
			before: "[[a|c]]", after: "[[b|c]]",
			want: "<p><u>c</u> <del><small>(a)</small></del><ins><small>(b)</small></ins></p>",
		},
		"another sentence": {
			before: "Sow leeks.", after: "Pick beans.",
			want: `<p class="gone"><del>Sow leeks.</del></p><p><ins>Pick beans.</ins></p>`,
		},
		"a heading's level": {before: "# a", after: "## a", want: `<p class="h2 reshaped">a</p>`},
		"a heading's level and its words": {
			before: "# Sow leeks", after: "## Sow beans",
			want: `<p class="h2 reshaped">Sow <del>leeks</del><ins>beans</ins></p>`,
		},
		"two new notes that are laid out differently": {
			after: "## a\n\n---", other: "# a",
			want: `<p class="h2 apart">a</p><p class="rule apart"></p>`,
		},
		"both add the same words, in other forms": {
			before: "a", after: "a\n\n# b", other: "a\n\n- b",
			want: `<p>a</p><p class="h1 apart"><ins>b</ins></p>`,
		},
		"an added rule": {before: "a", after: "a\n\n---", want: `<p>a</p><p class="rule reshaped"></p>`},
		"a list's first number": {
			before: "1. a", after: "7. a",
			want: `<ol start="7"><li value="7"><p class="reshaped">a</p></li></ol>`,
		},
		"a property's indent": {
			before: "---\na:\n  b: c\n---\n", after: "---\na:\nb: c\n---\n",
			want: `<table class="properties"><tr class="row"><td>a<td></tr>` +
				`<tr class="row"><td><del>↳</del> b<td>c</tr></table>`,
		},
		"a script without spaces": {
			before: "今日は晴れです", after: "今日は雨です",
			want: "<p>今日は<del>晴れ</del><ins>雨</ins>です</p>",
		},
		"line ends": {before: "a\n\nb\n", after: "\ufeffa\r\n\r\nb", want: "<p>a</p><p>b</p>"},
	} {
		got := render(Versions{Before: version(test.before), After: version(test.after), Other: version(test.other)})
		if got != test.want {
			t.Errorf("%s gives\n%s\nwant\n%s", name, got, test.want)
		}
	}
}

func TestALongNoteIsStoredOnce(t *testing.T) {
	long := "# Beds\n\n| Bed | Crop |\n|-|-|\n"
	for i := range 6000 {
		long += fmt.Sprintf("| %d | leeks |\n", i)
	}
	var r Renderer
	for _, bed := range []string{"| 100 |", "| 5000 |"} {
		after := strings.Replace(long, bed+" leeks", bed+" beans", 1)
		got := string(r.Render(Versions{Before: Markdown(long), After: Markdown(after)}))
		for _, want := range []string{"Beds", "Crop", "<del>leeks</del><ins>beans</ins>", `data-last="6001"`} {
			if !strings.Contains(got, want) || len(got) > 1000 {
				t.Errorf("want a short text with %q, got %s", want, got)
			}
		}
	}
	if len(r.Stored) != 1 || !strings.Contains(string(r.Stored[0].HTML), "<td>5999<td>leeks") {
		t.Errorf("%d texts are stored, want one that is whole", len(r.Stored))
	}
}

var (
	anyTag = regexp.MustCompile(`<[^>]*>`)
	ownTag = regexp.MustCompile(`^</?(p|tr|td|table|ul|ol|li|blockquote|div|b|i|s|u|code|small|sup|ins|del|mark)` +
		`( (value|start)="\d+")?( class="[a-z\d ]+")?>$`)
	numbered = regexp.MustCompile(`w\d+`)
	deleted  = regexp.MustCompile(`(?s)<del>.*?</del>`)
	inserted = regexp.MustCompile(`(?s)<(ins|mark)>.*?</(ins|mark)>`)
)

// anyNote draws a note of at most a few hundred bytes, which is too short to be folded.
func anyNote(t *rapid.T, name string) string {
	pieces := []string{
		" w1 ", " w2 ", " w3 ", " w4 ", " w5 w6 w7 ", "\n", "\n\n", ".",
		"\n- ", "\n  - [ ] ", "\n1. ", "\n> ", "\n> [!a] ", "\n# ",
		"---\n", "\n|-|-|\n", "|", ": ", "*", "**", "~~", "`", "\n```",
		"[", "]", "[[", "]]", "![", "](", ")", "[^", "$", "\\",
		"\t", "\r", "\"", "<img src=x>", "</div>", "<script>", "&lt;", "日本", "\xff",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 24).Draw(t, name), "")
}

func wordsIn(page string) []string {
	return numbered.FindAllString(html.UnescapeString(anyTag.ReplaceAllString(page, " ")), -1)
}

func TestNothingIsHiddenAndNoMarkupGetsThrough(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after, other := anyNote(t, "before"), anyNote(t, "after"), anyNote(t, "other")
		page := render(Versions{Before: Markdown(before), After: Markdown(after), Other: Markdown(other)})
		for _, tag := range anyTag.FindAllString(page, -1) {
			if !ownTag.MatchString(tag) {
				t.Fatalf("%s holds %s", page, tag)
			}
		}
		for source, shown := range map[string]string{
			before: inserted.ReplaceAllString(page, " "),
			after:  deleted.ReplaceAllString(page, " "),
		} {
			got, want := wordsIn(shown), numbered.FindAllString(source, -1)
			slices.Sort(got) // A wikilink's label comes before its target.
			slices.Sort(want)
			if !slices.Equal(got, want) {
				t.Fatalf("%s has the words %q of %q", page, got, source)
			}
		}
	})
}
