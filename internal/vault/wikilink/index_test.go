package wikilink

import "testing"

func TestResolve(t *testing.T) {
	index := NewIndex([]string{
		"index.md", "wiki/index.md", "wiki/sources/Study.md", "wiki/sources/soil.md", "wiki/concepts/soil.md",
		"raw/processed/soil.md", "img/plan.png", "Cafe\u0301.md", "v1.2.md", "tools/wiki", "notes/wiki.md",
	})
	for _, c := range []struct{ name, from, target, want string }{
		{"vault path", "log.md", "wiki/sources/Study", "wiki/sources/Study.md"},
		{"with extension", "log.md", "wiki/sources/Study.md", "wiki/sources/Study.md"},
		{"bare name in any case", "log.md", "STUDY.MD", "wiki/sources/Study.md"},
		{"partial path", "log.md", "concepts/soil", "wiki/concepts/soil.md"},
		{"part of a folder's name", "log.md", "cepts/soil", ""},
		{"wrong folder", "log.md", "raw/soil", ""},
		{"relative", "wiki/concepts/soil.md", "../sources/soil.md", "wiki/sources/soil.md"},
		{"relative is exact", "wiki/index.md", "./soil", ""},
		{"leading slash", "log.md", "/wiki/index", "wiki/index.md"},
		{"leading slash is exact", "log.md", "/Study", ""},
		{"root beats own folder", "wiki/other.md", "index", "index.md"},
		{"own folder beats shortest", "wiki/concepts/other.md", "soil", "wiki/concepts/soil.md"},
		{"below own folder", "raw/other.md", "soil", "raw/processed/soil.md"},
		{"shortest path", "work/other.md", "soil", "wiki/sources/soil.md"},
		{"attachment", "log.md", "plan.png", "img/plan.png"},
		{"attachment needs its extension", "log.md", "plan", ""},
		{"dot in a note's name", "log.md", "v1.2", "v1.2.md"},
		{"no extension means a note", "log.md", "wiki", "notes/wiki.md"},
		{"Unicode form", "log.md", "CAF\u00c9", "Cafe\u0301.md"},
		{"folder", "log.md", "index.md/", ""},
		{"same note", "wiki/index.md", "", "wiki/index.md"},
		{"missing", "log.md", "compost", ""},
	} {
		got, ok := index.Resolve(c.from, Link{Target: c.target, Heading: "No such heading"})
		if got != c.want || ok != (c.want != "") {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, ok, c.want)
		}
	}
}
