package run

import "testing"

func TestTwoCandidatesServersDoNotShareANamedKey(t *testing.T) {
	var specs []*Spec
	for _, endpoint := range []string{"https://one.test", "https://two.test"} {
		spec := &Spec{Harness: "claude", Incumbent: "old", Variables: []string{"ANTHROPIC_AUTH_TOKEN"}}
		spec.SetCandidate(ArmSpec{Model: "new", OwnSettings: OwnSettings{Endpoint: endpoint}})
		specs = append(specs, spec)
	}
	_, err := newRivalJobs("choice", specs, quiet)
	wantError(t, err, "would send that key to each of one.test and two.test")
}
