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
		},
		{Action: Delete, Path: "gone.md"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if added := got[1].Added(); added != "three\n" {
		t.Errorf("added %q", added)
	}
}
