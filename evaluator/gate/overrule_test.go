package gate

import (
	"slices"
	"testing"

	"github.com/vaultgate/migrate/schemas"
)

func TestOnlyAVerifiersNoCanBeOverruled(t *testing.T) {
	no := schemas.Finding{ID: "1", Kind: schemas.AnsweredNo, Check: string(schemas.QuestionsKey), Text: "no"}
	otherNo := schemas.Finding{ID: "2", Kind: schemas.AnsweredNo, Check: string(schemas.QuestionsKey), Text: "another no"}
	claim := schemas.Finding{ID: "3", Kind: schemas.WrongOutcome, Check: string(schemas.OutcomeKey), Text: "claim"}
	proven := schemas.Finding{ID: "4", Kind: schemas.PassageLost, Check: string(schemas.DamageKey), Text: "proven"}
	dismissal := schemas.RulingOn(no, false)
	type findings = []schemas.Finding
	type reviews = []schemas.Review
	for name, c := range map[string]struct {
		faults     []schemas.Finding
		reviews    []schemas.Review
		failures   []string
		suspicions int
		questions  schemas.Status
	}{
		"dismissed": {faults: findings{no}, reviews: reviews{dismissal}, questions: schemas.Pass},
		"also confirmed": {
			faults: findings{no}, reviews: reviews{schemas.RulingOn(no, true), dismissal},
			failures: []string{"no"}, questions: schemas.Fail,
		},
		"one of two": {
			faults: findings{no, otherNo}, reviews: reviews{dismissal},
			failures: []string{"another no"}, questions: schemas.Fail,
		},
		"beside a wrong claim": {
			faults: findings{claim, no}, reviews: reviews{dismissal}, suspicions: 1, questions: schemas.Pass,
		},
		"beside a proven fault": {
			faults: findings{no, proven}, reviews: reviews{dismissal, schemas.RulingOn(proven, false)},
			failures: []string{"proven"}, questions: schemas.Pass,
		},
	} {
		trial := &schemas.Trial{Reviews: c.reviews}
		addCheck(schemas.QuestionsKey, schemas.Fail, trial)
		for _, fault := range c.faults {
			trial.AddFault(fault)
		}
		trial = Reviewed(trial)
		if !slices.Equal(trial.Failures, c.failures) || (trial.Status == schemas.Fail) != (len(c.failures) > 0) ||
			len(trial.Suspicions) != c.suspicions || trial.StatusOf(schemas.QuestionsKey) != c.questions {
			t.Errorf("%s: got %+v", name, trial)
		}
	}
}
