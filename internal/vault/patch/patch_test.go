package patch

import (
	"reflect"
	"testing"
)

func TestParse(t *testing.T) {
	got := Parse("*** Begin Patch\r\n*** Add File: notes/a: b.md\r\n+one\r\n" +
		"  *** Update File:old.md \n*** Move to: new.md\n" +
		"@@\n *** Delete File: quoted.md\n-two\n+three\n*** End of File\n" +
		"*** Delete File: gone.md\n*** End Patch")
	want := []File{
		{Action: Add, Path: "notes/a: b.md", Lines: []string{"+one\r\n"}},
		{
			Action: Update,
			Path:   "old.md",
			MoveTo: "new.md",
			Lines:  []string{"@@\n", " *** Delete File: quoted.md\n", "-two\n", "+three\n"},
			AtEnd:  true,
		},
		{Action: Delete, Path: "gone.md"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	if added := got[1].Added(); added != "three\n" {
		t.Errorf("added %q", added)
	}
}

func TestApply(t *testing.T) {
	const before = "# A\nx\n# B\nx\n"
	for hunks, want := range map[string]string{
		"@@\n x\n+new\n":                     "# A\nx\nnew\n# B\nx\n",
		"@@ # B\n-x\n+new\n":                 "# A\nx\n# B\nnew\n",
		"@@\n x\n+new\n*** End of File\n":    before + "new\n",
		"@@ # A\n+new\n":                     before + "new\n",
		"@@\n-x\n+one\n@@\n-x  \n+two\n":     "# A\none\n# B\ntwo\n",
		"@@\n-missing\n":                     "",
		"@@\n+new\n*** End Patch\nstray\n\n": before + "new\n",
	} {
		got, ok := Parse("*** Update File: a.md\n" + hunks)[0].Apply(before)
		if got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v", hunks, got, ok)
		}
	}
}
