package gate

import (
	"slices"
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func runThrough(harness, version string, trials ...*schemas.Trial) {
	for _, trial := range trials {
		trial.Harness = harness
		trial.HarnessVersion = version
	}
}

// newMove has one model in both arms, under Codex and then under Claude Code.
func newMove() *sampleRun {
	r := newRun(2, 2)
	r.manifest.Arms = []schemas.Arm{
		{Name: incumbent, Model: "m", Harness: "codex"},
		{Name: candidate, Model: "m", Harness: "claude"},
	}
	serve("m", r.trials...)
	runThrough("codex", "1", r.arm(incumbent)...)
	runThrough("claude", "2", r.arm(candidate)...)
	return r
}

func TestDeclaredDifferencesAreNamedAndHoldNothing(t *testing.T) {
	result := newMove().decide()
	wantVerdict(t, result, schemas.Promote)
	want := []schemas.Difference{
		{Setting: schemas.HarnessSetting, Incumbent: "codex", Candidate: "claude"},
		{Setting: schemas.HarnessVersionSetting, Incumbent: "1", Candidate: "2"},
	}
	if !slices.Equal(result.Differences, want) {
		t.Errorf("got %+v", result.Differences)
	}
}

func TestOneDeclaredDifferenceExcusesNoOther(t *testing.T) {
	for _, c := range []struct {
		name, about string
		edit        func(*sampleRun)
	}{
		{"a version that varies in an arm", "harness_version", func(r *sampleRun) {
			runThrough("claude", "3", r.first(candidate))
		}},
		{"a harness that varies in an arm", "harness", func(r *sampleRun) { r.first(candidate).Harness = "gemini" }},
		{"an effort that nobody declared", "reasoning_effort", func(r *sampleRun) {
			r.first(incumbent).ReasoningEffort = "low"
			r.first(candidate).ReasoningEffort = "high"
		}},
		{"arms that were swapped", "harness", func(r *sampleRun) {
			runThrough("claude", "2", r.arm(incumbent)...)
			runThrough("codex", "1", r.arm(candidate)...)
		}},
	} {
		r := newMove()
		c.edit(r)
		want := []schemas.HoldCause{{Kind: schemas.SettingsDiffer, About: c.about}}
		if got := r.decide().Holds; !slices.Equal(got, want) {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestARecheckNamesANewVersionAndServedModel(t *testing.T) {
	r := newRun(2, 2)
	r.manifest.Arms = []schemas.Arm{{Name: incumbent, Model: "m", StoredIn: "first"}, {Name: candidate, Model: "m"}}
	runThrough("command", "1", r.arm(incumbent)...)
	runThrough("command", "2", r.arm(candidate)...)
	serve("m", r.arm(incumbent)...)
	serve("other", r.arm(candidate)...)
	result := r.decide()
	wantVerdict(t, result, schemas.Promote)
	want := []schemas.Difference{
		{Setting: schemas.StoredInSetting, Incumbent: "first"},
		{Setting: schemas.ServedModelSetting, Incumbent: "m", Candidate: "other"},
		{Setting: schemas.HarnessVersionSetting, Incumbent: "1", Candidate: "2"},
	}
	if !slices.Equal(result.Differences, want) {
		t.Errorf("got %+v", result.Differences)
	}

	serve("third", r.first(candidate))
	wantVerdict(t, r.decide(), schemas.Hold)
}

func TestAnAliasIsNotPromotedAgainstItsOwnExactName(t *testing.T) {
	for _, c := range []struct {
		one, other string
		same       bool
	}{
		{"gpt-4o", "gpt-4o-2024-08-06", true},
		{"claude-3-5-sonnet-latest", "claude-3-5-sonnet-20241022", true},
		{"sonnet", "claude-sonnet-4-5", true},
		{"openai/gpt-5", "gpt-5", true},
		{"gpt-4o-2024-05-13", "gpt-4o-2024-08-06", false},
		{"gpt-4o", "gpt-4o-mini-2024-07-18", false},
		{"claude-sonnet-4", "claude-sonnet-4-5-20250929", false},
		{"gemini-2.5-pro", "gemini-2.5-pro-preview-05-06", false},
		{"agent", "agent-2", false},
		{"ada/llama-3", "bob/llama-3", false},
	} {
		for _, names := range [][2]string{{c.one, c.other}, {c.other, c.one}} {
			r := newRun(1, 1)
			for i, arm := range r.manifest.Arms {
				r.manifest.Arms[i].Model = names[i]
				serve(names[i], r.arm(arm.Name)...)
			}
			if held := slices.Contains(r.decide().Holds, schemas.HoldCause{Kind: schemas.SameModel}); held != c.same {
				t.Errorf("%q: held is %t", names, held)
			}
		}
	}
}

func TestDefaultEffortsThatDifferAreNamedAndHoldNothing(t *testing.T) {
	for candidates, isNamed := range map[string]bool{"high": false, "medium": true, "": true} {
		r := newRun(2, 2)
		for _, trial := range r.trials {
			trial.DefaultEffort = map[string]string{incumbent: "high", candidate: candidates}[trial.Arm]
		}
		result := r.decide()
		wantVerdict(t, result, schemas.Promote)
		notices := strings.Join(result.Notices, "\n")
		if strings.Contains(notices, "high for the incumbent, and "+candidates) != isNamed {
			t.Errorf("high against %q: got %q", candidates, notices)
		}
	}
}
