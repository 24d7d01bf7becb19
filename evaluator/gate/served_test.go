package gate

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestAnAliasIsTheSameModelAndASiblingIsNot(t *testing.T) {
	for _, c := range []struct {
		asked, served string
		same          bool
	}{
		{"sonnet", "claude-sonnet-5-6", true},
		{"sonnet[1m]", "claude-sonnet-5-6-20300101", true},
		{"claude-opus-4-0", "claude-opus-4-20300101", true},
		{"claude-3-5-haiku-latest", "claude-3-5-haiku-20300101", true},
		{"us.anthropic.claude-sonnet-5-6-20300101-v1:0", "claude-sonnet-5-6-20300101", true},
		{"claude-sonnet-5-6@20300101", "claude-sonnet-5-6-20300101", true},
		{"openrouter/anthropic/claude-sonnet-5.6", "anthropic/claude-5.6-sonnet-20300101", true},
		{"gpt-6.3", "gpt-6.3-2030-01-01", true},
		{"gpt-4", "gpt-4-0613", true},
		{"flash", "gemini-3.8-flash", true},
		{"gemini-3.8-flash", "models/gemini-3.8-flash-preview-05-20", true},
		{"gemini-3.8-pro-preview", "gemini-3.8-pro-preview-customtools", true},
		{"Llama3", "llama3:latest", true},
		{"command-r+", "command-r+-08-2030", true},
		{"claude-3-5-sonnet-v2@20300101", "claude-3-5-sonnet-20300101", true},

		{"new", "other", false},
		{"deepseek", "deepseek-r1", false},
		{"gemini-flash-latest", "gemini-3.8-flash-8b", false},
		{"o1", "o1-preview", false},
		{"opus", "claude-sonnet-5-6", false},
		{"flash", "gemini-3.8-flash-lite", false},
		{"gpt-6", "gpt-6-mini", false},
		{"gpt-6", "gpt-6.3", false},
		{"claude-opus-5", "claude-opus-5-1", false},
		{"claude-opus-5-20300101", "claude-opus-5-20290101", false},
		{"qwen3:32b", "qwen3:8b", false},
		{"command-r+", "command-r", false},
	} {
		if got := isServedAs(c.asked, c.served); got != c.same {
			t.Errorf("%s served as %s: got %t", c.asked, c.served, got)
		}
	}
}

func TestEachHoldHasAnIdentity(t *testing.T) {
	for name, c := range map[string]struct {
		set  func(*schemas.Trial)
		want schemas.HoldCause
	}{
		"a third model for the candidate": {func(t *schemas.Trial) {
			if t.Arm == schemas.Candidate {
				t.ServedModels = []string{"c"}
			}
		}, schemas.HoldCause{Kind: schemas.OtherModelServed, About: schemas.Candidate}},
		"a third model for the incumbent": {func(t *schemas.Trial) {
			if t.Arm == schemas.Incumbent {
				t.ServedModels = []string{"c"}
			}
		}, schemas.HoldCause{Kind: schemas.OtherModelServed, About: schemas.Incumbent}},
		"one capture throughout": {func(t *schemas.Trial) { t.CaptureHash = "one" }, schemas.HoldCause{Kind: schemas.TrialRepeated, About: "f0"}},
	} {
		manifest := manifestOf(1, 2)
		trials := trialsOf(manifest, c.set)
		if got := Decide(manifest, trials); got.Verdict != schemas.Hold || !slices.Equal(got.Holds, []schemas.HoldCause{c.want}) {
			t.Errorf("%s: got %s, %v", name, got.Verdict, got.Holds)
		}
		if _, err := Acceptance(manifest, trials); err == nil {
			t.Errorf("%s: the hold could be accepted", name)
		}
	}
}

func TestAnAcceptanceGoesByFiguresAndNotByWords(t *testing.T) {
	manifest := manifestOf(3, 3)
	trials := trialsOf(manifest, func(*schemas.Trial) {})
	trials[1].Status = schemas.Fail
	acceptance, err := Acceptance(manifest, trials)
	if err != nil {
		t.Fatal(err)
	}
	acceptance.Reasons = []string{"Worded otherwise."}
	manifest.Amendments = append(manifest.Amendments, acceptance)
	if got := Decide(manifest, trials).Verdict; got != schemas.Promote {
		t.Errorf("got %s with the same figures", got)
	}
	trials[7].Status = schemas.Fail
	if got := Decide(manifest, trials).Verdict; got != schemas.Hold {
		t.Errorf("got %s with other figures", got)
	}
}
