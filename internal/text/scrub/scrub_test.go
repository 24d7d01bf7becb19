package scrub

import "testing"

func TestHomesAreFoundWhereverTheyAreMounted(t *testing.T) {
	t.Setenv("HOME", "/data/me")
	scrub := New(nil)
	for text, want := range map[string]string{
		`got 'done\n/home/tenant/a'`:          `got 'done\n~/a'`,
		`got 'done\t/data/me/a'`:              `got 'done\t~/a'`,
		"/System/Volumes/Data/Users/tenant/a": "~/a",
		"at /c/Users/tenant/a":                "at ~/a",
		"/usr/home/tenant/a":                  "~/a",
		"/mnt/c/users/tenant/a":               "~/a",
		`c:\users\tenant\a`:                   `~\a`,
		"/home/tenant/wiki/home/garden.md":    "~/wiki/home/garden.md",
		"wiki/old/home/garden.md":             "wiki/old/home/garden.md",
	} {
		if got := scrub(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestPrivateValueIsFoundWhereItIsQuoted(t *testing.T) {
	scrub := New([]string{"Flat 4\nMill Lane"})
	got := scrub(`forbidden text found in a.md: 'Flat 4\nMill Lane'`)
	if got != "forbidden text found in a.md: '[private]'" {
		t.Errorf("got %s", got)
	}
}
