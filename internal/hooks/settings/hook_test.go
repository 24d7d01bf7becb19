package settings

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

var hook = Hook{Program: `'/my "apps"/migrate'`, Arguments: "canary hook || true", Events: []string{"Stop", "End"}}

func TestRemovingUndoesAdding(t *testing.T) {
	for _, own := range []string{
		"{}",
		"{\r\n\t\"big\": 12345678901234567890,\r\n\t\"text\": \"\\u00e9\"\r\n}",
		`{ "hooks": { "Stop": [ {"matcher": "", "hooks": [ {"command": "x"} ] } , 3 ], "Other": [] } }`,
	} {
		added, err := hook.AddTo([]byte(own))
		if err != nil || !jsontext.Value(added).IsValid() || bytes.Count(added, []byte(hook.Arguments)) != 2 {
			t.Fatalf("added to %s: %s, %v", own, added, err)
		}
		if again, _ := hook.AddTo(added); !bytes.Equal(again, added) {
			t.Errorf("added twice: %s", again)
		}
		if removed, _ := hook.RemoveFrom(added); string(removed) != own {
			t.Errorf("got %q, want %q", removed, own)
		}
	}
}

func TestAProgramThatMovedKeepsItsPlace(t *testing.T) {
	const old = `{"hooks": {"Stop": [{"hooks": [{"command": "x"} , {"command": "/old canary hook || true"}]}]}}`
	moved := Hook{Program: "/new", Arguments: hook.Arguments, Events: []string{"Stop"}}
	if got, _ := moved.AddTo([]byte(old)); !bytes.Equal(got, bytes.Replace([]byte(old), []byte("old"), []byte("new"), 1)) {
		t.Errorf("got %s", got)
	}
	if got, _ := moved.RemoveFrom([]byte(old)); string(got) != `{"hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}` {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	for _, own := range []string{
		`[]`, `{"a": 1,}`, "{} // mine\n", `{"a": 1, "a": 2}`, `{"hooks": []}`, `{"hooks": {"Stop": {}}}`,
	} {
		if got, err := hook.AddTo([]byte(own)); err == nil {
			t.Errorf("%s became %s", own, got)
		}
	}
}
