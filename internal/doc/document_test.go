package doc

import (
	"bytes"
	"encoding/xml"
	"html"
	"regexp"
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

func TestDocument(t *testing.T) {
	d := Document{Title: "Canary", Verdict: "HOLD", Summary: "4 of 10 tasks", Tone: Unsure, Notices: []string{golden.Hostile}, Sections: []Section{
		{Heading: "Tasks", Paragraphs: []string{"One.", "Two."}, List: []string{"- first"}, Caption: "Small print.", Command: "echo ```",
			Table: Table{[]string{"task", "state"}, []Row{{Bad, []string{strings.Repeat("日本語", 30), "a|b"}}, {Plain, []string{"short"}}}}},
	}}
	var text, markdown, page strings.Builder
	d.Text(&text)
	must(t, d.Markdown(&markdown))
	must(t, d.HTML(&page))
	golden.FitsTerminal(t, text.String())
	_, body, _ := strings.Cut(page.String(), "</style>")
	golden.Match(t, "document.golden", text.String()+"\n"+markdown.String()+body)
}

// Whatever the text, a Markdown parser must give it back, with no element but a code span.
func FuzzEscape(f *testing.F) {
	for _, seed := range []string{golden.Hostile, "1. one", "2)", "- x", "+ x", "---", "===", "    code", "> quote", "~~a~~ *b* _c_", `a\|b\`, "&amp;", "`@a`@b`", "[ ] task",
		"https://example.org/a_b www.example.org who@example.org", "<https://example.org>", "[a]: /b", "a #", "%%a%% ==b== $c$"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := strings.TrimSpace(SafeLine(text))
		if want == "" {
			return
		}
		for source, frame := range map[string]string{
			"- " + Escape(text):                       "<ul><li></li></ul>",
			"# " + Escape(text):                       "<h1></h1>",
			Table{Heading: []string{text}}.Markdown(): "<table><thead><tr><th></th></tr></thead></table>",
		} {
			var page bytes.Buffer
			must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &page))
			got, tags := strings.NewReplacer("\n", "", "<code>", "", "</code>", "").Replace(page.String()), regexp.MustCompile(`<[^>]*>`)
			if strings.Join(tags.FindAllString(got, -1), "") != frame || html.UnescapeString(tags.ReplaceAllString(got, "")) != want {
				t.Errorf("%q became %q", source, got)
			}
		}
	})
}

func TestEscapeStopsWhatOnlyGitHubAndObsidianDo(t *testing.T) {
	got := Escape("@team #12 #tag :tada: %%a%% ==b== $c$ d:: e ^f 95%")
	if want := "`@team` `#12` `#tag` `:tada:` " + `\%\%a\%\% \=\=b\=\= \$c\$ d\:\: e \^f 95%`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWriteJUnit(t *testing.T) {
	var out bytes.Buffer
	must(t, WriteJUnit(&out, "all", []Suite{{"empty", nil}, {"suite", []Case{
		{Name: "passes", Detail: "output", Seconds: new(1.25)}, {Name: golden.Hostile, Outcome: Failed, Type: "kind", Message: "why", Detail: golden.Hostile},
		{Name: "breaks", Outcome: Errored, Message: "how"}, {Name: "waits", Outcome: Skipped},
	}}}))
	must(t, xml.Unmarshal(out.Bytes(), &xmlSuites{}))
	golden.Match(t, "suites.xml", out.String())
}
