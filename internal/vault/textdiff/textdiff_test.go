package textdiff

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/internal/vault/tree"
)

func TestUnified(t *testing.T) {
	for _, c := range []struct {
		before, after tree.Entry
		want          string
	}{
		{tree.Text("a\nb\nc\nd\ne\nf\ng\nh\n"), tree.Text("A\nb\nc\nd\ne\nf\ng\nh\ni"),
			"--- a/n.md\n+++ b/n.md\n@@ -1,3 +1,3 @@\n-a\n+A\n b\n c\n" +
				"@@ -7,2 +7,3 @@\n g\n h\n+i\n\\ No newline at end of file\n"},
		{tree.Entry{}, tree.Text("x\n"), "--- /dev/null\n+++ b/n.md\n@@ -0,0 +1,1 @@\n+x\n"},
		{tree.Text("x\n"), tree.Entry{Kind: tree.Link, Target: "y"}, "n.md: was a text of 2 bytes, now a link to y\n"},
		{tree.Entry{}, tree.Text("\x00\x01"), "n.md: was absent, now a binary file of 2 bytes\n"},
		{tree.Entry{}, tree.Text(strings.Repeat("x\n", 5000)), "n.md: was absent, now a text of 10000 bytes\n"},
	} {
		if got := Unified(tree.Change{Path: "n.md", Before: c.before, After: c.after}); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}
