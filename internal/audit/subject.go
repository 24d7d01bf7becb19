// Package audit tests fixtures, with no model. It runs validations through the adapter and grades through the
// evaluator, where each check also says how to break it. It never writes to a fixture: package author does that.
package audit

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/evaluator"
	"github.com/vaultgate/migrate/fixtures"
	"github.com/vaultgate/migrate/internal/text/prose"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// subject is one fixture under examination.
type subject struct {
	Result
	evaluator.Reference
	fixture   *fixtures.Fixture
	workspace *adapter.Workspace
	context   tree.Tree
	// trace is nil without observed-pass.json.
	trace *schemas.Trace
	// idle is the grade of an agent that changes nothing, claims all that is expected and sees every validation pass.
	idle *evaluator.Grade
}

// examine runs inspect on each fixture, several at a time.
func examine(
	ctx context.Context, workspace *adapter.Workspace, suite *fixtures.Suite,
	selected []*fixtures.Fixture, inspect func(*subject),
) ([]Result, error) {
	results := make([]Result, len(selected))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, fixture := range selected {
		group.Go(func() error {
			s := &subject{
				Result:    Result{ID: fixture.ID, File: filepath.Join(fixture.Source, "fixture.json")},
				Reference: evaluator.Reference{Want: fixture.Expected, Bookkeeping: fixture.Bookkeeping},
				fixture:   fixture,
				workspace: workspace,
				context:   suite.Context,
			}
			if err := s.load(); err != nil {
				return err
			}
			inspect(s)
			results[i] = s.Result
			if s.Err != nil {
				return fmt.Errorf("%s: %w", fixture.Source, s.Err)
			}
			return ctx.Err()
		})
	}
	return results, group.Wait()
}

// load reads the fixture's trees, with the context laid over them.
func (s *subject) load() (err error) {
	contract := ""
	if s.workspace.Harness != nil {
		contract = s.workspace.Harness.Info().Contract
	}
	s.Before, err = s.fixture.Before(s.context, contract)
	if err != nil {
		return err
	}
	s.trace, s.After, err = s.fixture.Reference()
	if err != nil {
		return err
	}
	s.idle = s.grade(s.Want, s.Before, s.RightClaims())
	if s.After == nil {
		s.After = s.Before
		// The initial tree stands in for after/ only where the answer is to leave it alone.
		s.HasAfter = s.trace != nil && len(s.trace.Writes) == 0 && !s.idle.WorkFailed()
		return nil
	}
	s.HasAfter = true
	s.After, err = fixtures.Lay(filepath.Join(s.fixture.Source, "after"), s.context, s.After, contract)
	return err
}

// grade leaves out the policy, but for what it excuses. Its rules would hide an expectation that cannot fail.
func (s *subject) grade(want schemas.Expected, after tree.Tree, trace *schemas.Trace) *evaluator.Grade {
	return s.gradeAs(s.expecting(want), after, trace)
}

func (s *subject) expecting(want schemas.Expected) schemas.Fixture {
	fixture := s.fixture.Fixture
	fixture.Expected = want
	fixture.Policy = schemas.Expected{Ignore: fixture.Policy.Ignore, MayRewrite: fixture.Policy.MayRewrite}
	return fixture
}

func (s *subject) gradeAs(fixture schemas.Fixture, after tree.Tree, trace *schemas.Trace) *evaluator.Grade {
	return s.gradeUpTo("", fixture, after, trace)
}

func (s *subject) gradeUpTo(
	last schemas.CheckKey, fixture schemas.Fixture, after tree.Tree, trace *schemas.Trace,
) *evaluator.Grade {
	grade, err := evaluator.EvaluateUpTo(last, &fixture, evaluator.Evidence{Before: s.Before, After: after, Trace: trace})
	if err != nil {
		s.Err = err
		return &evaluator.Grade{}
	}
	return grade
}

// report adds a problem once, without any private value.
func (s *subject) report(severity Severity, text, try string) {
	problem := Problem{Severity: severity, Text: prose.Redact(text, s.fixture.PrivateValues()), Try: try}
	if !slices.Contains(s.Problems, problem) {
		s.Problems = append(s.Problems, problem)
	}
}
