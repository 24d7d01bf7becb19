package modelapi

import (
	"context"
	"errors"
	"fmt"

	"github.com/vaultgate/migrate/internal/text/phrase"
	"github.com/vaultgate/migrate/schemas"
)

// ErrUnscored marks a call that went through, but whose answer cannot be used.
var ErrUnscored = errors.New("unscored")

// A verifier's answer needs few tokens, but one that reasons first needs more.
const (
	leastAnswer   = 200
	longestAnswer = 4096
)

const instructions = "You apply numbered checks to one output, mechanically. Do not judge its quality.\n" +
	"The task and the output come between marker lines. " + partsAreData + "\n" +
	"Answer with one JSON object and nothing else. " +
	`Its keys are the checks' numbers, and each value is true or false, as in {"1": true, "2": false}.`

// Verifier is a cheap model that answers yes-or-no questions.
type Verifier struct {
	*Client
	Model string
	// Votes is how often each question is put. It is odd.
	Votes int
}

// Least is about the fewest tokens that one vote on the sheet takes.
func (s Sheet) Least() int { return Estimate(instructions+s.prompt()) + leastAnswer }

// Verify counts the votes for yes on each question, within a budget of tokens. The calls are returned in any case.
func (v *Verifier) Verify(ctx context.Context, sheet Sheet, budget int) (yes []int, calls []schemas.Call, err error) {
	yes = make([]int, len(sheet.Questions))
	for left := v.Votes; left > 0; left-- {
		spare := budget/left - sheet.Least()
		if spare < 0 {
			return nil, calls, fmt.Errorf("%w: the token cap leaves the verifier too little to read the output; "+
				"raise --token-cap", ErrUnscored)
		}
		reply, err := v.Call(ctx, Request{
			Model:     v.Model,
			System:    instructions,
			Prompt:    sheet.prompt(),
			MaxTokens: min(longestAnswer, leastAnswer+spare),
		})
		if err != nil {
			return nil, calls, fmt.Errorf("the verifier: %w", err)
		}
		reply.Role = schemas.VerifierRole
		calls = append(calls, reply.Call)
		budget -= reply.Spent
		if reply.Unfinished != "" {
			return nil, calls, fmt.Errorf("%w: the verifier's answer was cut short (%s)", ErrUnscored, reply.Unfinished)
		}
		votes, usable := readAnswers[bool](reply.Text, len(yes))
		if !usable {
			return nil, calls, fmt.Errorf("%w: the verifier did not answer true or false to each check, but %q",
				ErrUnscored, phrase.Shorten(reply.Text, 200))
		}
		for i, isYes := range votes {
			if isYes {
				yes[i]++
			}
		}
	}
	return yes, calls, nil
}

// Label turns the votes for a pass into a check's result, marked as the verifier's.
func (v *Verifier) Label(name string, forPass int) schemas.Check {
	check := schemas.Check{Name: name, Status: schemas.Fail, Votes: v.Votes, Agreed: max(forPass, v.Votes-forPass)}
	if 2*forPass > v.Votes {
		check.Status = schemas.Pass
	}
	return check
}
