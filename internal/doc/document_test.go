package doc

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/vaultgate/migrate/internal/dev/golden"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fullDocument has every part.
func fullDocument() Document {
	return Document{
		Answer:  "Not yet.",
		Because: "Six tasks are left.",
		Next:    Step{Advice: "Go on.", Command: "migrate canary status", Caption: "At any time."},
		Reasons: []Reason{{Text: "*One*.", Link: Link{Text: "See it", Address: "report.html#one"}}, {Text: "Two."}},
		Title:   "Canary",
		Verdict: "HOLD",
		Summary: "4 of 10 tasks",
		Tone:    Unsure,
		Notices: []string{golden.Hostile},
		Sections: []Section{{
			Heading:    "Tasks",
			Paragraphs: []string{"One.", "Two."},
			List:       []string{"- first"},
			Quotes:     []Quote{{Label: "Before", Text: "```\n\n\tPASS\n" + golden.Hostile}},
			Caption:    "Small print.",
			Command:    "echo ```",
			Table: Table{
				Heading: []string{"task", "state"},
				Rows: []Row{
					{Tone: Bad, Cells: []string{strings.Repeat("日本語", 30), "a|b"}},
					{Cells: []string{"short"}},
				},
			},
		}},
	}
}

func TestDocument(t *testing.T) {
	d := fullDocument()
	var text, markdown, page strings.Builder
	d.Text(&text)
	must(t, d.Markdown(&markdown))
	must(t, d.HTML(&page))
	golden.FitsTerminal(t, text.String())
	_, body, _ := strings.Cut(page.String(), "</style>")
	golden.Match(t, "document.golden", text.String()+"\n"+markdown.String()+body)
}

func TestScrubbedReachesAllButTheProgramsOwnWords(t *testing.T) {
	original := fullDocument()
	if !reflect.DeepEqual(original.Scrubbed(strings.Clone), original) {
		t.Error("a part was lost")
	}
	hidden := original.Scrubbed(func(string) string { return "" })
	left := regexp.MustCompile(`\w[\w.#]*`).FindAllString(fmt.Sprint(hidden), -1)
	if want := []string{"unsure", "See", "it", "report.html#one", "HOLD", "bad"}; !slices.Equal(left, want) {
		t.Errorf("%q is left", left)
	}
	if !reflect.DeepEqual(original, fullDocument()) {
		t.Error("the original was changed")
	}
}

func TestColourOnATerminal(t *testing.T) {
	var out strings.Builder
	terminal := &Terminal{w: &out, colour: true}
	terminal.Opening(Document{Answer: "No.", Tone: Bad, Notices: []string{"Demo"}})
	terminal.Verdict(Document{Verdict: "DONE"})
	terminal.Block("", "@@\n-old\n+new\x1b\n same\n")
	want := "\x1b[1;31mNo.\x1b[0m\n\n" +
		"\x1b[1;33m** Demo\x1b[0m\n" +
		"\x1b[1mDONE\x1b[0m\n" +
		"\x1b[2m@@\x1b[0m\n\x1b[31m-old\x1b[0m\n\x1b[32m+new\\x1b\x1b[0m\n same\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

// Whatever the text, a Markdown parser must give it back, with no element but a code span.
func FuzzEscape(f *testing.F) {
	for _, seed := range []string{
		golden.Hostile, "1. one", "2)", "- x", "+ x", "---", "===", "    code", "> quote", "~~a~~ *b* _c_", `a\|b\`,
		"&amp;", "`@a`@b`", "[ ] task", "https://example.org/a_b www.example.org who@example.org",
		"<https://example.org>", "[a]: /b", "a #", "%%a%% ==b== $c$",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := strings.TrimSpace(SafeLine(text))
		if want == "" {
			return
		}
		table := Table{Heading: []string{text}}
		parsesAs(t, "- "+Escape(text), "<ul><li></li></ul>", want)
		parsesAs(t, "# "+Escape(text), "<h1></h1>", want)
		parsesAs(t, table.Markdown(), "<table><thead><tr><th></th></tr></thead></table>", want)
	})
}

// parsesAs checks the tags that Markdown turns into, but for code spans, and the text between them.
func parsesAs(t *testing.T, source, wantTags, wantText string) {
	t.Helper()
	var page bytes.Buffer
	must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &page))
	got := strings.NewReplacer("\n", "", "<code>", "", "</code>", "").Replace(page.String())
	tag := regexp.MustCompile(`<[^>]*>`)
	tags := strings.Join(tag.FindAllString(got, -1), "")
	text := html.UnescapeString(tag.ReplaceAllString(got, ""))
	if tags != wantTags || text != wantText {
		t.Errorf("%q became %q", source, got)
	}
}

func TestEscapeStopsWhatOnlyGitHubAndObsidianDo(t *testing.T) {
	got := Escape("@team #12 #tag :tada: %%a%% ==b== $c$ d:: e ^f 95%")
	want := "`@team` `#12` `#tag` `:tada:` " + `\%\%a\%\% \=\=b\=\= \$c\$ d\:\: e \^f 95%`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWriteJUnit(t *testing.T) {
	cases := []Case{
		{Name: "passes", Detail: "output", Seconds: new(1.25)},
		{Name: golden.Hostile, Outcome: Failed, Type: "kind", Message: "why", Detail: golden.Hostile},
		{Name: "breaks", Outcome: Errored, Message: "how"},
		{Name: "waits", Outcome: Skipped},
	}
	var out bytes.Buffer
	must(t, WriteJUnit(&out, "all", []Suite{{Name: "empty"}, {Name: "suite", Cases: cases}}))
	must(t, xml.Unmarshal(out.Bytes(), &xmlRoot{}))
	golden.Match(t, "suites.xml", out.String())
}
