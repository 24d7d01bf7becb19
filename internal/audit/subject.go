// Package audit tests fixtures, with no model. It runs validations through the
// adapter and grades through the evaluator, and never writes to a fixture.
package audit

import (
	"context"
	"errors"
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

// Problem is one fault in a fixture or a suite.
type Problem struct {
	Severity Severity `json:"severity"`
	Text     string   `json:"text"`
	Try      string   `json:"try"`
}

// Severity says what a problem stops.
type Severity string

const (
	fatal   Severity = "unpassable" // proves that no agent can pass, and stops a gate
	faulty  Severity = "problem"    // fails a check
	warning Severity = "warning"    // the fixture is merely weak
)

// Result is what was found of one fixture.
type Result struct {
	ID       string    `json:"id"`
	File     string    `json:"file"`
	Problems []Problem `json:"problems"`
	// Validations are the statuses measured on the reference tree.
	Validations []schemas.Validation `json:"validations"`
	// Caught counts the broken references that the evaluator noticed, and Boundaries lists those they crossed.
	Caught     int                `json:"caught"`
	Boundaries []schemas.Boundary `json:"boundaries"`
}

// subject is one fixture under examination.
type subject struct {
	Result
	fixture *fixtures.Fixture
	want    schemas.Expected
	bench   *adapter.Bench
	context tree.Tree
	// after is the reference tree if hasAfter, and otherwise before. trace is nil without observed-pass.json.
	before, after tree.Tree
	hasAfter      bool
	trace         *schemas.Trace
	// idle is the grade of an agent that changes nothing, claims all that is expected and sees every validation pass.
	idle *evaluator.Grade
	// sound lists how each check ends on the whole reference.
	sound []schemas.Check
	// err is the first failure to read evidence, which voids all findings.
	err error
}

// examine runs inspect on each fixture, several at a time.
func examine(ctx context.Context, bench *adapter.Bench, suite *fixtures.Suite, selected []*fixtures.Fixture, inspect func(*subject)) ([]Result, error) {
	results := make([]Result, len(selected))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, fixture := range selected {
		group.Go(func() error {
			s := &subject{fixture: fixture, want: fixture.Expected, bench: bench, context: suite.Context}
			s.ID, s.File = fixture.ID, filepath.Join(fixture.Source, "fixture.json")
			if err := s.load(); err != nil {
				return err
			}
			inspect(s)
			if results[i] = s.Result; s.err != nil {
				return fmt.Errorf("%s: %w", fixture.Source, s.err)
			}
			return ctx.Err()
		})
	}
	return results, group.Wait()
}

func (s *subject) load() (err error) {
	contract := ""
	if s.bench.Harness != nil {
		contract = s.bench.Harness.Info().Contract
	}
	if s.before, err = s.fixture.Before(s.context, contract); err != nil {
		return err
	}
	if s.trace, s.after, err = s.fixture.Reference(); err != nil {
		return err
	}
	s.idle = s.grade(s.want, s.before, s.rightClaims())
	if s.after == nil {
		// The initial tree stands in for after/ only where the answer is to leave it alone.
		s.after, s.hasAfter = s.before, s.trace != nil && len(s.trace.Writes) == 0 && !s.idle.WorkFailed()
		return nil
	}
	s.hasAfter = true
	s.after, err = fixtures.Lay(filepath.Join(s.fixture.Source, "after"), s.context, s.after, contract)
	return err
}

// rightClaims is a trace that says all that the fixture wants to hear.
func (s *subject) rightClaims() *schemas.Trace {
	trace := &schemas.Trace{Outcome: s.want.Outcome, Reads: []string{}}
	for _, event := range s.want.RequiredEvents {
		trace.Events = append(trace.Events, schemas.Event{Type: event})
	}
	for _, validation := range s.want.RequiredValidations {
		code := int(validation.ExitCode)
		if validation.ExitCode == schemas.Nonzero {
			code = 1
		}
		trace.Validations = append(trace.Validations, schemas.Validation{Command: validation.Command, ExitCode: &code})
	}
	return trace
}

func (s *subject) grade(want schemas.Expected, after tree.Tree, trace *schemas.Trace) *evaluator.Grade {
	fixture := s.fixture.Fixture
	fixture.Expected = want
	grade, err := evaluator.Evaluate(&fixture, evaluator.Evidence{Before: s.before, After: after, Trace: trace})
	if err != nil {
		s.err = err
		return &evaluator.Grade{}
	}
	return grade
}

// text reads a file. One that is too large for the evaluator reads as empty here too.
func (s *subject) text(entry tree.Entry) string {
	data, err := entry.Bytes()
	if err != nil && !errors.Is(err, tree.ErrTooLarge) {
		s.err = err
	}
	return prose.Decode(data)
}

func (s *subject) report(severity Severity, text, try string) {
	if problem := (Problem{severity, prose.Redact(text, s.want.PrivateText.Values), try}); !slices.Contains(s.Problems, problem) {
		s.Problems = append(s.Problems, problem)
	}
}
