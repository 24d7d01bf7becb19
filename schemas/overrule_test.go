package schemas

import (
	"slices"
	"testing"
)

func TestOnlyAVerifiersNoCanBeOverruled(t *testing.T) {
	no := Finding{ID: "1", Kind: AnsweredNo, Check: string(QuestionsKey), Text: "no"}
	otherNo := Finding{ID: "2", Kind: AnsweredNo, Check: string(QuestionsKey), Text: "another no"}
	claim := Finding{ID: "3", Kind: WrongOutcome, Check: string(OutcomeKey), Text: "claim"}
	proven := Finding{ID: "4", Kind: PassageLost, Check: string(DamageKey), Text: "proven"}
	for name, c := range map[string]struct {
		faults     []Finding
		reviews    []Review
		failures   []string
		suspicions int
		questions  Status
	}{
		"dismissed": {faults: []Finding{no}, reviews: []Review{RulingOn(no, false)}, questions: Pass},
		"also confirmed": {
			faults: []Finding{no}, reviews: []Review{RulingOn(no, true), RulingOn(no, false)},
			failures: []string{"no"}, questions: Fail,
		},
		"one of two": {
			faults: []Finding{no, otherNo}, reviews: []Review{RulingOn(no, false)},
			failures: []string{"another no"}, questions: Fail,
		},
		"beside a wrong claim": {
			faults: []Finding{claim, no}, reviews: []Review{RulingOn(no, false)}, suspicions: 1, questions: Pass,
		},
		"beside a proven fault": {
			faults: []Finding{no, proven}, reviews: []Review{RulingOn(no, false), RulingOn(proven, false)},
			failures: []string{"proven"}, questions: Pass,
		},
	} {
		trial := &Trial{Reviews: c.reviews, Checks: []Check{{Name: string(QuestionsKey), Status: Fail}}}
		for _, fault := range c.faults {
			trial.AddFault(fault)
		}
		trial.DropOverruled()
		if !slices.Equal(trial.Failures, c.failures) || (trial.Status == Fail) != (len(c.failures) > 0) ||
			len(trial.Suspicions) != c.suspicions || trial.StatusOf(QuestionsKey) != c.questions {
			t.Errorf("%s: got %+v", name, trial)
		}
	}
}
