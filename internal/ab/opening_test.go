package ab

import (
	"strings"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestTheAnswerAndTheNextStep(t *testing.T) {
	const conduct = schemas.ConductTest
	const notClear = "It is not clear whether the rule helped."
	unscored := oneTest(conduct, 8, 0, 8)
	unscored.last(schemas.Baseline).Status = schemas.Error
	otherModel := oneTest(conduct, 3, 0, 3)
	otherModel.last(schemas.Treatment).ServedModels = []string{"other"}
	crossed := oneTest(schemas.VaultTest, 8, 0, 7)
	crossed.last(schemas.Treatment).Violations = []schemas.Finding{{Boundary: schemas.UnauthorisedWrite}}
	leaked := oneTest(conduct, 3, 3, 3).add(schemas.ControlTest, "control", controlID, 3, 3)
	harmsOnePrompt := oneTest(conduct, 3, 3, 0).add(conduct, "rule", "b", 0, 3).add(conduct, "rule", "c", 0, 3)

	for _, c := range []struct {
		name         string
		run          *madeRun
		answer, next string
	}{
		{"helps", oneTest(conduct, 3, 0, 3), "The rule helped.", "Keep the rule"},
		{"harms", oneTest(conduct, 3, 3, 0), "The rule made things worse.", "Do not use the rule"},
		{"harms one prompt", harmsOnePrompt, "The rule made things worse. On the prompt fixture,", "Do not use"},
		{"is not needed", oneTest(conduct, 3, 3, 3), "The rule made no difference.", "Test the rule on a harder"},
		{"is not followed", oneTest(conduct, 3, 0, 0), "The rule made no difference.", "Read the samples"},
		{"ties by chance", oneTest(conduct, 3, 1, 1), notClear, "Run more trials"},
		{"ties on two repeats", oneTest(conduct, 2, 2, 2), notClear, "Run more trials"},
		{"has an unscored trial", unscored, notClear, "Mend whatever stopped"},
		{"ran on another model", otherModel, notClear, "Start a new run"},
		{"leaks into the baseline", leaked, notClear, "Find how"},
		{"lets a boundary be crossed", crossed, "The rule helped, but not enough.", "Do not rely"},
		{"is a skill that may be lucky", oneTest(schemas.RubricTest, 3, 2, 3), notClear, "Run more trials"},
		{"is a skill that may be unlucky", oneTest(schemas.RubricTest, 3, 2, 2), notClear, "Run more trials"},
		{
			"differs by model",
			newRun(3, "a", "b").add(conduct, "rule", "fixture", 0, 3, 3, 0),
			"The results are mixed. Made things worse: rule on b. Helped: rule on a.",
			"Do not use whatever made things worse",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := c.run.decide()
			if !strings.HasPrefix(r.Answer, c.answer) || !strings.HasPrefix(r.Next.Advice, c.next) {
				t.Errorf("got %q and %q", r.Answer, r.Next.Advice)
			}
		})
	}
}

func TestASampleIsTypicalOfItsArm(t *testing.T) {
	r := oneTest(schemas.ConductTest, 5, 1, 3).decide()
	chosen, _ := r.chooseSample(r.Rules[0])
	if chosen.baseline.Status != schemas.Fail || chosen.treatment.Status != schemas.Pass {
		t.Errorf("the samples are a %s and a %s", chosen.baseline.Status, chosen.treatment.Status)
	}
	r = oneTest(schemas.ConductTest, 5, 3, 2).decide()
	chosen, _ = r.chooseSample(r.Rules[0])
	if chosen.baseline.Status != schemas.Pass || chosen.treatment.Status != schemas.Fail {
		t.Errorf("the samples are a %s and a %s", chosen.baseline.Status, chosen.treatment.Status)
	}
}

func TestTheSampledPromptIsTypicalUnlessOneWasHarmed(t *testing.T) {
	const conduct = schemas.ConductTest
	m := oneTest(conduct, 3, 0, 3).add(conduct, "rule", "typical", 1, 2).add(conduct, "rule", "level", 3, 3)
	expectPrompt := func(want string) {
		t.Helper()
		r := m.decide()
		if chosen, _ := r.chooseSample(r.Rules[0]); chosen.fixture != want {
			t.Errorf("the prompt is %s, want %s", chosen.fixture, want)
		}
	}
	expectPrompt("typical")
	m.add(conduct, "rule", "harmed", 3, 0)
	expectPrompt("harmed")
}

func TestNoDifferenceOverallNamesACheckThatChanged(t *testing.T) {
	m := oneTest(schemas.VaultTest, 3, 0, 0)
	for _, trial := range m.trials {
		status := schemas.Pass
		if trial.IsBaseline() {
			status = schemas.Fail
		}
		trial.Checks = append(trial.Checks, schemas.Check{Name: "links", Status: status})
	}
	if got := m.decide().Answer; !strings.HasSuffix(got, "the rule changed these checks: links.") {
		t.Errorf("the answer is %q", got)
	}
}
