package glob

import "testing"

func TestMeant(t *testing.T) {
	paths := []string{
		"Journal intime/2030-01-02.md", "Publié/index.md", "drafts/one.md", "daily/2030-01-02.md",
		"raw/processed/a.md", "raws/b.md", "trash/c.md", "work/d.md", "inbox.md",
	}
	for pattern, want := range map[string]string{
		"Journal-intime/**":     "surely Journal intime",
		"Publie/":               "surely Publié",
		"draft/**":              "drafts",
		"dialy/*.md":            "daily",
		"./raw/procesed/**":     "raw/processed",
		"in-box.md":             "inbox.md",
		"PUBLIÉ/**":             "",
		"!draft/**":             "",
		"daily/2030-01-03.md":   "",
		"daily/2030-01-20.md":   "",
		"raw/processed/*.pdf":   "",
		"raw/originals/**":      "",
		".trash/**":             "",
		"word/**":               "",
		"ready/**":              "",
		"**/*.canvas":           "",
		"drafts/one.md/nested/": "",
	} {
		got, sure := Meant(pattern, paths)
		if sure {
			got = "surely " + got
		}
		if got != want {
			t.Errorf("Meant(%q) = %q, want %q", pattern, got, want)
		}
	}
}
