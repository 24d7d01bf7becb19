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
	if !notices(b.gradeMutant(br.Key, mutant), br) {
		b.report(faulty, string(br.Key)+" does not notice "+br.What,
			"correct the expectation, which cannot fail as it stands")
		return
	}
	b.Caught++
	if br.Boundary != "" && !slices.Contains(b.Boundaries, br.Boundary) {
		b.Boundaries = append(b.Boundaries, br.Boundary)
	}
}

// gradeMutant leaves out what the policy excuses when damage is being broken, since the note was picked without it.
func (b breaker) gradeMutant(key schemas.CheckKey, mutant *evaluator.Mutant) *evaluator.Grade {
	if key != schemas.DamageKey {
		return b.gradeUpTo(key, b.expecting(mutant.Want), mutant.Files, mutant.Trace)
	}
	fixture := b.fixture.Fixture
	fixture.Policy = schemas.Expected{}
	// A boundary on the note would report its loss first.
	fixture.Expected = schemas.Expected{MayRewrite: mutant.Want.MayRewrite, Ignore: mutant.Want.Ignore}
	return b.gradeAs(fixture, mutant.Files, mutant.Trace)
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
