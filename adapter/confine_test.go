package adapter

import (
	"errors"
	"strings"
	"testing"
)

func TestWithoutLandlockOnlyACLIsOwnSandboxWillDo(t *testing.T) {
	missing := errors.New("only Linux has Landlock")
	if chosen, err := chooseSandbox(Info{Sandbox: true}, missing); chosen != OwnSandbox || err != nil {
		t.Errorf("got %q, %v", chosen, err)
	}
	_, err := chooseSandbox(Info{Name: "command"}, missing)
	if err == nil || !strings.Contains(err.Error(), "--sandbox off") {
		t.Errorf("got %v, want a refusal that names --sandbox off", err)
	}
}
