package ruletest

import (
	"math"
	"testing"

	"github.com/vaultgate/migrate/internal/ab/answer"
)

func TestSkillsOfOneNameStayApart(t *testing.T) {
	files := map[string]string{
		"1/a/runs/r/score.md": "**RED: 2 / 2** **GREEN: 0 / 2**",
		"2/a/runs/r/score.md": "**RED: 1 / 2** **GREEN: 1 / 2**",
	}
	for _, dir := range []string{"1/a/", "2/a/", "3/a/"} {
		files[dir+skillFile] = "Rule."
		files[dir+scenarioFile] = "Ask."
		files[dir+rubricFile] = twoItemRubric
	}
	dir := write(t, files)
	scores, err := ReadScores(dir)
	must(t, err)
	equal(t, scores.totals().Broken, []string{"a-2"})
	equal(t, scores.unscored, []string{"a-3"})
	cases, _, err := Load([]string{dir}, "")
	must(t, err)
	equal(t, cases[0].Skill, "a")
	equal(t, cases[1].Skill, "a-2")
}

func TestAManifestChoosesTheRunAndOverridesCounts(t *testing.T) {
	scores, err := ReadScores(write(t, map[string]string{
		"a/runs/1/score.md": "RED: 4/6 GREEN: 2/6",
		"a/runs/2/score.md": "RED: 6/6 GREEN: 0/6",
		manifestFile: `{"target_normalized": 0.5, "skills": [
			{"name": "a", "canonical_run": "runs/1", "green": 1},
			{"name": "b", "red": 2, "green": 0, "rubric_max": 3}]}`,
	}))
	must(t, err)
	equal(t, scores.Target, 0.5)
	equal(t, scores.losses, []Loss{
		{Skill: "a", Baseline: 4, Treatment: 1, Size: 6},
		{Skill: "b", Baseline: 2, Treatment: 0, Size: 3},
	})
}

func TestTheVerdictOnScores(t *testing.T) {
	helps := Loss{Skill: "a", Baseline: 10, Size: 10}
	helpsALittle := Loss{Skill: "a", Baseline: 1, Size: 10}
	broken := Loss{Skill: "b", Baseline: 1, Treatment: 1, Size: 10}
	for name, c := range map[string]struct {
		losses   []Loss
		unscored []string
		want     answer.Verdict
	}{
		"the target is met":            {[]Loss{helps}, nil, answer.Pass},
		"the target is missed":         {[]Loss{helpsALittle}, nil, answer.Fail},
		"a good mean hides a skill":    {[]Loss{helps, broken}, nil, answer.Fail},
		"a skill has no score":         {[]Loss{helps}, []string{"c"}, answer.Hold},
		"missed, and one has no score": {[]Loss{helpsALittle}, []string{"c"}, answer.Fail},
	} {
		t.Run(name, func(t *testing.T) {
			scores := Scores{Target: DefaultTarget, losses: c.losses, unscored: c.unscored}
			equal(t, scores.Verdict(), c.want)
		})
	}
}

func TestBundleDecidesBeforeRounding(t *testing.T) {
	var onTheTarget []Loss
	for _, skill := range []string{"a", "b", "c"} {
		onTheTarget = append(onTheTarget, Loss{Skill: skill, Baseline: 3, Size: 10})
	}
	equal(t, Bundle(onTheTarget, 0.3).Passed(), true)

	justBelow := Bundle([]Loss{{Baseline: 2.999, Size: 10}}, 0.3)
	equal(t, justBelow.Mean, 0.3)
	equal(t, justBelow.TargetMet, false)
}

func TestAnEmptyBundleDoesNotPass(t *testing.T) {
	equal(t, Bundle(nil, 0).Passed(), false)
}

func TestAMeanThatRoundsToZeroHasNoSign(t *testing.T) {
	mean := Bundle([]Loss{{Treatment: 0.001, Size: 10}}, 0).Mean
	equal(t, math.Signbit(mean), false)
}
