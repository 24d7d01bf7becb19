package phrase

import (
	"slices"
	"strings"
	"testing"
)

func TestAListHasItsConjunctionBeforeTheLastItem(t *testing.T) {
	for items, want := range map[string]string{"": "", "a": "a", "a b": "a or b", "a b c": "a, b or c"} {
		if got := List(strings.Fields(items), "or"); got != want {
			t.Errorf("the list of %q is %q, want %q", items, got, want)
		}
	}
}

func TestFewNeverHidesJustOne(t *testing.T) {
	items := []string{"a", "b", "c", "d"}
	if got := Few(items, 3); !slices.Equal(got, items) {
		t.Errorf("with room for three, got %q", got)
	}
	if got := Few(items, 2); !slices.Equal(got, []string{"a", "b", "and 2 more"}) {
		t.Errorf("with room for two, got %q", got)
	}
	if items[2] != "c" {
		t.Errorf("the caller's list became %q", items)
	}
}

func TestACountMayPassWhatIsNeeded(t *testing.T) {
	for n, want := range map[int]string{0: "0 of 2 days", 2: "2 of 2 days", 3: "3 days (2 needed)"} {
		if got := Towards(n, 2, "day"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
