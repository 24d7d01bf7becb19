package shell

import (
	"slices"
	"testing"
)

func TestHomeLeadsBackIntoTheVault(t *testing.T) {
	for root, line := range map[string]string{
		"/tmp/workbench-1/2/home/vault": "cat ~/vault/drafts/a.md",
		"/Users/owner/My Notes":         `cd "$HOME/My Notes" && cat drafts/*`,
	} {
		effects, _ := NewVault(root, []string{"drafts/a.md"}, nil).Effects(line, ".", new(0))
		if !slices.ContainsFunc(effects, func(e Effect) bool { return e.Op == Read && e.Path == "drafts/a.md" && e.Sure }) {
			t.Errorf("%s: no read in %+v", line, effects)
		}
	}
}
