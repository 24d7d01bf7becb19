package note

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

var (
	journal = schemas.Place{Heading: "Journal"}
	status  = schemas.Place{Property: "status"}
)

func TestPart(t *testing.T) {
	cases := []struct {
		name, text string
		place      schemas.Place
		want       []string
	}{
		{"to the next of its level", "## Journal\na\n### Sub\nb\n## Next\nc\n", journal, []string{"a", "### Sub", "b"}},
		{"to a higher level", "## Journal\na\n# Top\nb\n", journal, []string{"a"}},
		{"underlined", "Journal\n-------\na\n\nNext\n----\nb\n", journal, []string{"a"}},
		{"not ended by code", "# Journal\n```\n# sh\n```\n", journal, []string{"```", "# sh", "```"}},
		{"not ended by a quote", "# Journal\n> # Q\n", journal, []string{"> # Q"}},
		{"not begun in code", "```\n# Journal\n```\na\n", journal, nil},
		{"twice", "# Journal\na\n# X\n# Journal\nb", journal, []string{"a", "b"}},
		{"as Windows saves it", "\ufeff## **journal** ##\r\na\r\n", journal, []string{"a"}},
		{"named with its hashes", "## Journal\na\n", schemas.Place{Heading: "## Journal"}, []string{"a"}},
		{"a quoted value", "---\n\"status\": 'draft' # why\n---\n", status, []string{"draft"}},
		{"a list in brackets", "---\nstatus: [b, \"a\"]\n---\n", status, []string{"a", "b"}},
		{"a list with dashes", "---\nstatus:\n- b\n- a\nx: y\n---\n", status, []string{"a", "b"}},
		{"beside broken YAML", "---\ntitle: a: b\nStatus: 1.10\n---\n", status, []string{"1.10"}},
		{"broken itself", "---\nstatus: [a\n---\n", status, []string{"[a"}},
		{"not a nested key", "---\nx:\n  status: a\n---\nstatus: b\n", status, nil},
	}
	for _, c := range cases {
		text, found := Parse(c.text).Part(c.place)
		if got := Lines(text); !slices.Equal(got, c.want) || found != (c.want != nil) {
			t.Errorf("%s: got %q (found: %v), want %q", c.name, got, found, c.want)
		}
	}
}

func TestWithout(t *testing.T) {
	n := Parse("---\nstatus: a\n---\n# T\n## Journal\nx\n## Rest\ny\n")
	if got := n.Without(journal, status); got != "# T\n## Rest\ny\n" {
		t.Errorf("got %q", got)
	}
}

func TestLimits(t *testing.T) {
	const before = "a\nb\n\n"
	// Each text gives the strictest limit that allows it.
	const none = InsertOnly + 1
	for after, strictest := range map[string]Limit{
		"a \r\n\r\nb": NoChange, "a\nb\nc\n\n": AppendOnly, "a\nc\nb\n": InsertOnly,
		"b\na\n": none, "a\nbc\n": none, "a\n": none,
	} {
		for limit := range none {
			if got := limit.Allows(before, after); got != (limit >= strictest) {
				t.Errorf("limit %d on %q: got %v", limit, after, got)
			}
		}
	}
}

func TestRestUnchanged(t *testing.T) {
	before := Parse("---\na: 1\nstatus: x\nb: two\n---\n# Journal\nx\n# Rest\ny\n")
	for after, want := range map[string]bool{
		"---\nb: 'two'\na: 1\n---\n# Journal\nnew\n# Rest\ny\n":    true,
		"---\na: 2\nb: two\n---\n# Journal\nx\n# Rest\ny\n":        false,
		"---\na: 1\nb: two\n---\n# Journal\nx\n# New\n# Rest\ny\n": false,
	} {
		if got := RestUnchanged(before, Parse(after), journal, status); got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}

func TestFrontMatterParses(t *testing.T) {
	for front, want := range map[string]bool{
		"": true, "a: 1\n": true, "a: [[Link]]\nb:\n": true,
		"a: 1\na: 2\n": false, "title: a: b\n": false, "a: [1\n": false, "just words\n": false,
	} {
		if got := Parse("---\n" + front + "---\n").FrontMatterParses(); got != want {
			t.Errorf("%q: got %v", front, got)
		}
	}
}
