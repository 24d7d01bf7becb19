package audit

import (
	"slices"

	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/schemas"
)

const giveItARole = `give the fixture a "role" that lifts this rule in the policy, or mend the one or the other`

// checkPolicyAllows finds what the task needs and the policy forbids, so that every trial would be accused.
func (s *subject) checkPolicyAllows() {
	if !s.fixture.HasPolicy() {
		return
	}
	s.checkNeededWritesAllowed(&s.fixture.Policy, "the policy's ", giveItARole)
	trace := s.trace
	if trace == nil {
		trace = s.RightClaims()
	}
	ownFailures := s.grade(s.Want, s.After, trace).Failures
	for _, failure := range s.gradeAs(s.fixture.Fixture, s.After, trace).Failures {
		isOwn := slices.ContainsFunc(ownFailures, func(own schemas.Finding) bool { return own.ID == failure.ID })
		if !isOwn {
			s.report(fatal, "the reference breaks the policy's "+failure.Check+": "+failure.Text, giveItARole)
		}
	}
}

// policyBreaker counts the boundaries that the policy guards in a fixture.
// A policy is written for every task, so a rule with nothing to guard in this one is no flaw.
type policyBreaker struct {
	*subject
	reference *evaluator.Reference
}

func (s *subject) applyPolicyBreaks() {
	reference := s.Reference
	reference.Want = s.fixture.Policy
	reference.FromPolicy = true
	reference.BreakEach(policyBreaker{subject: s, reference: &reference})
}

func (b policyBreaker) Apply(br evaluator.Break) {
	if br.Boundary == "" || slices.Contains(b.Boundaries, br.Boundary) {
		return
	}
	mutant := b.reference.Copy()
	br.Spoil(mutant)
	fixture := b.fixture.Fixture
	fixture.Expected = schemas.Expected{}
	fixture.Policy = mutant.Want
	if notices(b.gradeUpTo(br.Key, fixture, mutant.Files, mutant.Trace), br) {
		b.Caught++
		b.Boundaries = append(b.Boundaries, br.Boundary)
	}
}

func (policyBreaker) Flag(evaluator.Flaw) {}
