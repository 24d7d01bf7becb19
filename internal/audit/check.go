package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/harnesses"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/schemas"
)

// Unwritten starts a title or prompt that a draft leaves for a person.
const Unwritten = "TODO:"

// UnwrittenPrompt is the prompt of a draft that was given none.
const UnwrittenPrompt = Unwritten + " ask as the vault's owner would"

// Check tests that each fixture can be passed, can be failed in every way that it describes, and is fair.
func Check(ctx context.Context, workspace *adapter.Workspace, suite *fixtures.Suite) (*Report, error) {
	results, err := examine(ctx, workspace, suite, suite.Fixtures, func(s *subject) {
		s.measureValidations(ctx)
		s.checkPassable()
		s.checkReferencePasses()
		s.checkIdleFails(ctx)
		s.applyBreaks()
		s.applyPolicyBreaks()
		s.checkFair()
	})
	if err != nil {
		return nil, err
	}
	report := &Report{Problems: missingContracts(suite), Fixtures: results}
	report.Clean = report.count(fatal, faulty) == 0
	return report, nil
}

func missingContracts(suite *fixtures.Suite) []Problem {
	var ids []string
	for _, fixture := range suite.Fixtures {
		if !fixtures.HasContract(suite.Context.With(fixture.Initial), harnesses.Files()) {
			ids = append(ids, fixture.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	which := strings.Join(ids, ", ")
	if len(ids) == len(suite.Fixtures) {
		which = "any fixture"
	}
	return []Problem{{
		Severity: faulty,
		Text: "there is no contract, such as AGENTS.md, in the context or in initial/ of " + which +
			", so agents would be judged by rules that they never saw",
		Try: "name a context with --context; `migrate init --vault DIR` makes one",
	}}
}

func (s *subject) checkReferencePasses() {
	if s.trace == nil {
		s.report(faulty, "there is no observed-pass.json, so nothing shows that the fixture can be passed",
			"do the task once, and draft the reference with `migrate fixtures new ID --from DIR --after DIR`")
		return
	}
	grade := s.grade(s.Want, s.After, s.trace)
	// An archive is only in doubt when it has no source, which is reported already.
	aboutArchive := func(f schemas.Finding) bool { return f.Key() == schemas.ArchivesKey }
	doubts := slices.DeleteFunc(grade.Suspicions, aboutArchive)
	for _, finding := range slices.Concat(grade.Failures, doubts) {
		try := "mend after/, observed-pass.json or the expectation"
		if finding.Key() == schemas.RequiredValidationsKey {
			try = `observed-pass.json must list the run, as in "validations": [{"command": "...", "exit_code": 0}]`
		}
		s.report(faulty, "the reference fails: "+finding.Text, try)
	}
	if !s.HasAfter && len(s.trace.Writes) > 0 {
		severity := warning
		if len(s.Want.RequiredValidations) > 0 {
			severity = faulty // Nothing shows that they can pass.
		}
		s.report(severity, "observed-pass.json writes "+s.trace.Writes[0]+", but there is no after/ to show it",
			"put the finished vault in after/")
	}
}
