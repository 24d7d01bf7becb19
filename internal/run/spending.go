package run

import (
	"errors"
	"fmt"

	"github.com/vaultgate/migrate/internal/run/store"
	"github.com/vaultgate/migrate/schemas"
)

// spending is what a run has used, against its limits.
type spending struct {
	limits       schemas.Limits
	cost, tokens meter
	// counted holds the attempts and reviews that were added, since each candidate has a copy of the incumbent's.
	counted map[attemptID]bool
}

// attemptID is the same in each copy of an attempt.
type attemptID struct {
	slot     schemas.Slot
	finished int64
}

// add counts an attempt, whatever came of it, and the answers to its questions.
func (s *spending) add(attempt *schemas.Trial) {
	s.addExpense(expense{
		usage:        attempt.Usage,
		unmetered:    attempt.Unmetered,
		isWholeTrial: isScored(attempt),
		interrupted:  attempt.Interrupted,
	})
	if asked := attempt.Verification; asked != nil {
		s.addExpense(expense{usage: asked.Usage, unmetered: asked.Unmetered})
	}
}

// expense is what one attempt, turn or call has used.
type expense struct {
	usage     schemas.Usage
	unmetered schemas.Unmetered
	// isWholeTrial means that it shows what a trial costs. An error or a verifier's call does not.
	isWholeTrial bool
	// interrupted means that the user stopped it.
	interrupted bool
}

func (s *spending) addExpense(e expense) {
	tokens := reading{partial: e.unmetered.Tokens}
	if e.usage.Tokens != nil {
		tokens.given = true
		tokens.amount = float64(e.usage.Tokens.Total())
	}
	s.tokens.add(e, tokens)

	cost := reading{partial: e.unmetered.Cost}
	if e.usage.CostUSD != nil {
		cost.given = true
		cost.amount = *e.usage.CostUSD
	}
	if !tokens.partial {
		cost.tokens = tokens.amount
	}
	s.cost.add(e, cost)
}

// addStored counts every attempt at a stored trial's slot, and what a verifier was asked about it later.
func (s *spending) addStored(run *store.Run, trial *schemas.Trial) error {
	attempts, err := run.Attempts(trial.Slot)
	if err != nil {
		return err
	}
	if s.counted == nil {
		s.counted = map[attemptID]bool{}
	}
	for _, attempt := range attempts {
		id := attemptID{slot: attempt.Slot, finished: attempt.Finished.UnixNano()}
		wasReused := attempt.Finished.Before(run.Manifest.Created) // Another run paid for it.
		if !wasReused && !s.counted[id] {
			s.counted[id] = true
			s.add(attempt)
		}
	}
	for _, review := range trial.Reviews {
		id := attemptID{slot: trial.Slot, finished: review.Time.UnixNano()}
		if review.ModelLabelled != nil && !s.counted[id] {
			s.counted[id] = true
			s.addCalls(review.ModelLabelled.Calls)
		}
	}
	return nil
}

// addRivals counts what the other candidates of the same gate have spent, since one limit covers them all.
func (s *spending) addRivals(run *store.Run) error {
	if s.limits == (schemas.Limits{}) {
		return nil
	}
	rivals, err := store.Rivals(run.Dir)
	if err != nil {
		return err
	}
	for _, rival := range rivals {
		trials, err := rival.Trials()
		if err != nil {
			return err
		}
		for _, trial := range trials {
			if err := s.addStored(rival, trial); err != nil {
				return err
			}
		}
	}
	return nil
}

// addCalls counts what a verifier was asked outside any attempt.
func (s *spending) addCalls(calls []schemas.Call) {
	for _, call := range calls {
		s.addExpense(expense{usage: call.Usage})
	}
}

// addDrafting counts what was spent before the run began. Whatever of it was unmetered, its user has been told of.
func (s *spending) addDrafting(spent *schemas.Drafting) {
	if spent != nil {
		s.addExpense(expense{usage: spent.Usage})
	}
}

// acceptUnmetered keeps the attempts so far from stopping the run just because they cannot be priced.
func (s *spending) acceptUnmetered() {
	s.cost.unaccounted = false
	s.tokens.unaccounted = false
}

// dueStop says why no further trial may start, or is nil.
func (s *spending) dueStop() *stop {
	const unbounded = "a trial was cut short without giving %s, and no finished trial shows what it may have used, " +
		"so %s cannot be kept"
	maxCost := s.limits.MaxCost
	maxTokens := float64(s.limits.MaxTokens)
	switch {
	case maxCost > 0 && s.cost.total() >= maxCost:
		reason := fmt.Sprintf("%s$%.2f is spent, which reaches --max-cost", s.cost.caveat(), s.cost.total())
		return &stop{kind: CostLimit, reason: reason}
	case maxTokens > 0 && s.tokens.total() >= maxTokens:
		reason := fmt.Sprintf("%s%.0f tokens are spent, which reaches --max-tokens", s.tokens.caveat(), s.tokens.total())
		return &stop{kind: TokenLimit, reason: reason}
	case maxCost > 0 && s.cost.isUnbounded():
		return &stop{kind: CostLimit, reason: fmt.Sprintf(unbounded, "its cost", "--max-cost")}
	case maxTokens > 0 && s.tokens.isUnbounded():
		return &stop{kind: TokenLimit, reason: fmt.Sprintf(unbounded, "its tokens", "--max-tokens")}
	}
	return nil
}

// checkMetered refuses a limit whose figure the harness does not give even for a trial that ran to its end.
func (s *spending) checkMetered(trial *schemas.Trial) error {
	switch {
	case s.limits.MaxCost > 0 && trial.CostUSD == nil && !trial.Unmetered.Cost:
		return errors.New("--max-cost cannot be kept, because the harness gave no cost for a trial; " +
			"resume with --max-cost inf, and use --max-tokens instead")
	case s.limits.MaxTokens > 0 && trial.Tokens == nil && !trial.Unmetered.Tokens:
		return errors.New("--max-tokens cannot be kept, because the harness gave no token counts for a trial; " +
			"resume with --max-tokens inf")
	}
	return nil
}
