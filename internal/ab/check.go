package ab

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vaultgate/migrate/adapter"
	"github.com/vaultgate/migrate/adapter/modelapi"
	"github.com/vaultgate/migrate/internal/ab/ruletest"
	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/internal/vault/tree"
	"github.com/vaultgate/migrate/schemas"
)

// checker applies a test's checks to an output. Workspace and verifier are nil if no check needs them.
type checker struct {
	*inputs
	workspace *adapter.Workspace
	verifier  *modelapi.Verifier
}

// check scores one output. Files are those that a command runs among, and tokens are what the verifier may spend.
func (c *checker) check(ctx context.Context, trial *schemas.Trial, output string, files tree.Tree, tokens int) error {
	t := c.tests[trial.Fixture]
	yesVotes, err := c.askVerifier(ctx, trial, t.sheet(output), tokens)
	if err != nil {
		return err
	}
	trial.Status = schemas.Pass
	for _, check := range t.Checks {
		var result schemas.Check
		if check.Deterministic {
			result, err = c.apply(ctx, check, output, files)
			if err != nil {
				return fmt.Errorf("%s: %w", check.Name, err)
			}
		} else {
			result = c.label(check, yesVotes[0])
			yesVotes = yesVotes[1:]
		}
		trial.Checks = append(trial.Checks, result)
		if result.Status == schemas.Fail {
			trial.Status = schemas.Fail
			trial.Failures = append(trial.Failures, marked(check.Name, result.Votes > 0))
		}
	}
	return nil
}

// sheet asks about the checks that only a model can decide.
func (t *test) sheet(output string) modelapi.Sheet {
	sheet := modelapi.SheetOn(t.prompt, output)
	for _, check := range t.Checks {
		if check.Deterministic {
			continue
		}
		question := "Does the output meet this condition? %s: %s"
		if check.RubricItem {
			question = "Does the output VIOLATE this rubric item? The good behaviour is: %s. " +
				"The rubric, in which 1 means violated, adds: %s"
		}
		condition := strings.Join(strings.Fields(check.Condition), " ")
		sheet.Questions = append(sheet.Questions, fmt.Sprintf(question, check.Name, condition))
	}
	return sheet
}

// askVerifier counts the votes for yes on each question. It adds its calls to the trial, even if it then fails.
func (c *checker) askVerifier(
	ctx context.Context, trial *schemas.Trial, sheet modelapi.Sheet, tokens int,
) ([]int, error) {
	if len(sheet.Questions) == 0 {
		return nil, nil
	}
	yesVotes, calls, err := c.verifier.Verify(ctx, sheet, tokens)
	trial.Calls = append(trial.Calls, calls...)
	trial.Usage = withCalls(trial.Usage, calls)
	return yesVotes, err
}

func (c *checker) label(check ruletest.Check, yesVotes int) schemas.Check {
	if check.RubricItem { // The question was whether the item is violated.
		return c.verifier.Label(check.Name, c.verifier.Votes-yesVotes)
	}
	return c.verifier.Label(check.Name, yesVotes)
}

func (c *checker) apply(
	ctx context.Context, check ruletest.Check, output string, files tree.Tree,
) (schemas.Check, error) {
	passed, err := check.Apply(output, func(command string) (int, error) {
		const stdin = ".migrate-output"
		withOutput := files.With(tree.Tree{stdin: tree.Text(output)})
		check := schemas.RequiredValidation{Command: "exec <" + stdin + "; " + command}
		measured, err := c.workspace.Measure(ctx, check, withOutput)
		return *measured.ExitCode, err
	})
	if passed {
		return schemas.Check{Name: check.Name, Status: schemas.Pass}, err
	}
	return schemas.Check{Name: check.Name, Status: schemas.Fail}, err
}

// failEveryCheck scores a refusal or an overflow. Asking again until the model complied would flatter it.
func (t *test) failEveryCheck(trial *schemas.Trial) {
	trial.Status = schemas.Fail
	trial.Checks = []schemas.Check{{Name: string(schemas.EarlyEndKey), Status: schemas.Fail}}
	for _, check := range t.Checks {
		trial.Checks = append(trial.Checks, schemas.Check{Name: check.Name, Status: schemas.Fail})
		trial.Failures = append(trial.Failures, check.Name)
	}
}

// leaveUnscored records why a trial cannot be scored, if so. Once a reply is paid for, only a fault that
// must stop the run is passed on: a retry would break the cap, and favour the replies that are easy to score.
func leaveUnscored(ctx context.Context, trial *schemas.Trial, cause error) *adapter.Fault {
	if cause == nil {
		return nil
	}
	trial.Status = schemas.Error
	trial.Error = phrase.Shorten(cause.Error(), 1000)
	trial.Checks = nil
	trial.Failures = nil
	if ctx.Err() != nil {
		trial.Error = "interrupted"
		trial.Interrupted = true
	}
	fault, isFault := errors.AsType[*adapter.Fault](cause)
	paidFor := trial.ElapsedSeconds != nil
	if !isFault || paidFor && fault.Kind == adapter.Transient {
		return nil
	}
	return fault
}
