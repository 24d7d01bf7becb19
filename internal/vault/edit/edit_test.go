package edit

import (
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestRebase(t *testing.T) {
	const text = "a\n\nb\n\nc\n"
	whole := func(base, result string) *schemas.Edit { return &schemas.Edit{Base: &base, Whole: &result} }
	diff := func(lines string) *schemas.Edit { return &schemas.Edit{Diff: lines} }
	for name, test := range map[string]struct {
		edit *schemas.Edit
		// want is empty if the edit cannot be followed.
		want string
	}{
		"a diff at the second of two like lines": {diff("@@ -4,2 +4,3 @@\n \n+x\n c\n"), "a\n\nb\n\nx\nc\n"},
		"a diff that others have moved down":     {diff("@@ -7,3 +7,3 @@\n \n-b\n+x\n \n"), "a\n\nx\n\nc\n"},
		"a diff that adds after another's line":  {diff("@@ -6 +6,2 @@\n theirs\n+x\n"), text + "x\n"},
		"a diff that changes another's line":     {diff("@@ -6 +6 @@\n-theirs\n+x\n"), ""},
		"a diff of a file with CRLF":             {diff("@@ -1,2 +1,2 @@\n-a\r\n+x\r\n \r\n"), "x\n\nb\n\nc\n"},
		"a whole text that adds to another's":    {whole("z\nc\n", "z\nc\nx\n"), text + "x\n"},
		"a whole text that drops a line":         {whole("z\n"+text, "z\na\n\nc\n"), "a\n\nc\n"},
		"a whole text that changes another's":    {whole("y\nz\n", "y\nx\n"), ""},
	} {
		got, ok := Rebase(text, test.edit)
		if got != test.want || ok != (test.want != "") {
			t.Errorf("%s: got %q, %v, want %q", name, got, ok, test.want)
		}
	}
}
