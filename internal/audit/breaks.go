package audit

import (
	"slices"

	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/schemas"
)

// breaker applies the breaks that the checks give, and reports those that go unnoticed.
type breaker struct {
	*subject
	// unspoilt is the grade of the whole reference.
	unspoilt *evaluator.Grade
}

// applyBreaks spoils a copy of the reference in one way at a time.
func (s *subject) applyBreaks() {
	s.BreakEach(breaker{subject: s, unspoilt: s.grade(s.Want, s.After, s.RightClaims())})
}

func (b breaker) Apply(br evaluator.Break) {
	if !b.unspoilt.Ended(br.Key, schemas.Pass) {
		return // It fails already, so failing again would prove nothing.
	}
	mutant := b.Copy()
	br.Spoil(mutant)
	if !notices(b.grade(mutant.Want, mutant.Files, mutant.Trace), br) {
		b.report(faulty, string(br.Key)+" does not notice "+br.What,
			"correct the expectation, which cannot fail as it stands")
		return
	}
	b.Caught++
	if br.Boundary != "" && !slices.Contains(b.Boundaries, br.Boundary) {
		b.Boundaries = append(b.Boundaries, br.Boundary)
	}
}

func notices(grade *evaluator.Grade, br evaluator.Break) bool {
	if !grade.Ended(br.Key, schemas.Fail) {
		return false
	}
	crosses := func(f schemas.Finding) bool { return f.Boundary == br.Boundary }
	return br.Boundary == "" || slices.ContainsFunc(grade.Failures, crosses)
}

func (b breaker) Flag(flaw evaluator.Flaw) {
	severity := faulty
	if flaw.Minor {
		severity = warning
	}
	b.report(severity, flaw.Text, flaw.Try)
}
