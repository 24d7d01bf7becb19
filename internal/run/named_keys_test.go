package run

import "testing"

func TestANamedKeyGoesToOneOtherMachineAtMost(t *testing.T) {
	const key = "ANTHROPIC_AUTH_TOKEN"
	for _, c := range []struct {
		candidate OwnSettings
		variable  string
		isRefused bool
	}{
		{OwnSettings{Endpoint: "https://two.test"}, key, true},
		{OwnSettings{Endpoint: "https://two.test"}, "NOTES_TOKEN", false},
		{OwnSettings{Endpoint: "https://two.test", Harness: "codex"}, key, false},
		{OwnSettings{Endpoint: "https://one.test/beta"}, key, false},
		{OwnSettings{Endpoint: "http://localhost:11434"}, key, false},
		{OwnSettings{}, key, false},
	} {
		var spec Spec
		spec.Harness = "claude"
		spec.Variables = []string{c.variable}
		spec.IncumbentOwn.Endpoint = "https://one.test"
		spec.CandidateOwn = c.candidate
		if err := checkNamedKeys(&spec); (err != nil) != c.isRefused {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}
