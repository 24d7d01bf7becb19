package textdiff

import (
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

func TestAPlainChangeSaysWhatHappenedToTheFile(t *testing.T) {
	for want, change := range map[string]tree.Change{
		"Added a.md:\n\n# Medlar\n":                        {After: tree.Text("# Medlar\n")},
		"Removed a.md.\n":                                  {Before: tree.Text("old\n")},
		"a.md: was absent, now a binary file of 2 bytes\n": {After: tree.Text("\x00\x01")},
		"Changed a.md (- old line, + new line):\n\n@@ -1,1 +1,1 @@\n-old\n+new\n": {
			Before: tree.Text("old\n"),
			After:  tree.Text("new\n"),
		},
	} {
		change.Path = "a.md"
		if got := Plain(change); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
