// Package golden holds what the tests of rendered output share. It is not shipped.
package golden

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Hostile would act as markup, a link or a terminal's command wherever it is not kept as text.
const Hostile = "<script>alert(1)</script><img src=//example.org/x onerror=alert(2)> a|b `c` [[d]] " +
	"![e](//example.org/e) ]]> \x1b[2J\x00\xff\u202e\n# end"

// Match compares text with a file in testdata.
func Match(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if changes := diff.Diff(path, want, "got", []byte(got)); changes != nil {
		t.Errorf("run with -update if this is meant:\n%s", changes)
	}
}

// FitsTerminal checks that no line is wider than 80 columns.
func FitsTerminal(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if uniseg.StringWidth(line) > 80 {
			t.Errorf("too wide: %q", line)
		}
	}
}
