package glob

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ patterns, match, miss string }{
		{
			"daily/**",
			"daily/a.md|daily/2030/a.md|Daily\\A.md|./daily/x/../a.md|daily/.hidden",
			"daily|wiki/daily/a.md|daily2/a.md",
		},
		{"daily/** ", "daily/a.md", "daily"},
		{"daily/", "daily/a.md|daily/x/a.md", "daily|wiki/daily/a.md"},
		{"daily", "daily|daily/a.md|wiki/daily/a.md", "daily.md"},
		{"daily/*", "daily/a.md|daily/x/a.md", "wiki/daily/a.md"},
		{"*.md", "a.md|x/y/a.md", "a.txt"},
		{"./log.md", "log.md", "wiki/log.md"},
		{"**/drafts/**", "drafts/a|x/drafts/y/a", "x/drafts"},
		{"a/**/b.md", "a/b.md|a/x/y/b.md", "b.md"},
		{"notes/[x] done.md", "notes/[x] done.md", "notes/y done.md"},
		{"[old] notes/**", "[old] notes/a.md", "notes/a.md"},
		{"[unclosed.md", "x/[unclosed.md", "u"},
		{"priv\u00e9/**", "prive\u0301/a.md|PRIV\u00c9/a.md", "prive/a.md"},
		{`raw\processed\**`, "raw/processed/a.md", "raw/a.md"},
		{"daily/**|!daily/inbox.md", "daily/a.md", "daily/inbox.md"},
		{"!Inbox/**", "!inbox/a.md", "inbox/a.md"},
		{"*.txt|!*.md", "a.txt", "!a.md|a.md"},
		{"\u200b daily/**\u00a0\t\r", "daily/a.md", "daily"},
		{`My\ Notes/**`, "My Notes/a.md", "My/a.md"},
		{" Inbox/**", " Inbox/a.md|Inbox/a.md", "a.md"},
		{"!urgent.md", "!urgent.md", "urgent.md"},
	} {
		set := New(strings.Split(c.patterns, "|")...)
		for name := range strings.SplitSeq(c.match, "|") {
			if !set.Match(name) {
				t.Errorf("%q should match %q", c.patterns, name)
			}
		}
		for name := range strings.SplitSeq(c.miss, "|") {
			if set.Match(name) {
				t.Errorf("%q should not match %q", c.patterns, name)
			}
		}
	}
}

func TestCovers(t *testing.T) {
	if !New("drafts/**").Covers("drafts") || New("drafts/**").Covers(".") || New("drafts/a.md").Covers("drafts") {
		t.Error("only a pattern that takes every name covers a folder")
	}
}

func TestContained(t *testing.T) {
	for name, want := range map[string]bool{
		"a/../b": true, "..a": true, "a: b.md": true,
		"../a": false, `a\..\..\b`: false, "/etc/hosts": false, `C:\notes`: false, "~/a": false,
	} {
		if Contained(name) != want {
			t.Errorf("Contained(%q) should be %v", name, want)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("a/[x] {b,c}*.md")
	f.Add("!*")
	f.Add("!\xff/**")
	f.Add(" / ")
	f.Fuzz(func(t *testing.T, name string) {
		plain := Contained(name) && Fold(name) != "." &&
			!strings.HasSuffix(Fold(name+"x"), "/x") && !strings.HasSuffix(Fold(name), "/**")
		if len(name) < 40 && plain && !New(name).Match(name) {
			t.Errorf("%q does not match itself", name)
		}
	})
}
