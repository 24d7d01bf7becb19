package runner

import (
	"errors"
	"fmt"

	"github.com/vaultgate/migrate/schemas"
)

// meter adds up one kind of spending: dollars or tokens.
type meter struct {
	// measured is the sum over the attempts whose figure is whole.
	measured float64
	// dearest is the most that one scored trial took, and dearestToken the most that one took for each of its tokens.
	// They price the attempts that have no whole figure, once hasBasis says that there was such a trial.
	dearest, dearestToken float64
	hasBasis              bool
	unmetered             []reading
	// blind says that an attempt gave no figure, by no doing of the user's. With no basis either, nothing bounds the spending.
	blind bool
}

// reading is what one attempt says that it spent.
type reading struct {
	amount float64
	// tokens is 0 where they were not all counted.
	tokens float64
}

func (m *meter) addWhole(r reading, scored bool) {
	m.measured += r.amount
	if !scored {
		return
	}
	m.hasBasis, m.dearest = true, max(m.dearest, r.amount)
	if r.tokens > 0 {
		m.dearestToken = max(m.dearestToken, r.amount/r.tokens)
	}
}

// total errs high for an attempt without a whole figure, since a limit is there to be kept.
func (m *meter) total() float64 {
	total := m.measured
	for _, r := range m.unmetered {
		estimate := m.dearest
		if r.tokens > 0 && m.dearestToken > 0 {
			estimate = r.tokens * m.dearestToken
		}
		total += max(r.amount, estimate)
	}
	return total
}

func (m *meter) add(attempt *schemas.Trial, amount *float64, tokens float64, partial bool) {
	scored := attempt.Status != schemas.Error
	r := reading{tokens: tokens}
	if amount != nil {
		r.amount = *amount
	}
	switch {
	case partial, amount == nil && scored:
		m.unmetered = append(m.unmetered, r)
		m.blind = m.blind || !attempt.Interrupted
	case amount != nil:
		m.addWhole(r, scored)
	}
}

// spending is what a run has used, against its limits.
type spending struct {
	limits       schemas.Limits
	cost, tokens meter
}

// add counts an attempt, whatever came of it.
func (s *spending) add(attempt *schemas.Trial) {
	var tokens *float64
	wholeTokens := 0.0
	if attempt.Tokens != nil {
		tokens = new(float64(attempt.Tokens.Total()))
		if !attempt.Unmetered.Tokens {
			wholeTokens = *tokens
		}
	}
	s.cost.add(attempt, attempt.CostUSD, wholeTokens, attempt.Unmetered.Cost)
	s.tokens.add(attempt, tokens, 0, attempt.Unmetered.Tokens)
}

// addCalls counts what a verifier was asked outside any attempt.
func (s *spending) addCalls(calls []schemas.Call) {
	for _, call := range calls {
		s.add(&schemas.Trial{Status: schemas.Error, Usage: call.Usage})
	}
}

// goOnBlindly keeps the attempts so far from stopping the run just because they cannot be priced.
func (s *spending) goOnBlindly() { s.cost.blind, s.tokens.blind = false, false }

// stop says why no further trial may start, or is nil.
func (s *spending) stop() *Stop {
	const blind = "a trial was cut short without giving %s, and no finished trial shows what it may have used, so %s cannot be kept"
	maxCost, maxTokens := s.limits.MaxCost, float64(s.limits.MaxTokens)
	switch {
	case maxCost > 0 && s.cost.total() >= maxCost:
		return &Stop{CostLimit, fmt.Sprintf("%s$%.2f is spent, which reaches --max-cost", about(s.cost), s.cost.total())}
	case maxTokens > 0 && s.tokens.total() >= maxTokens:
		return &Stop{TokenLimit, fmt.Sprintf("%s%.0f tokens are spent, which reaches --max-tokens", about(s.tokens), s.tokens.total())}
	case maxCost > 0 && !s.cost.hasBasis && s.cost.blind:
		return &Stop{CostLimit, fmt.Sprintf(blind, "its cost", "--max-cost")}
	case maxTokens > 0 && !s.tokens.hasBasis && s.tokens.blind:
		return &Stop{TokenLimit, fmt.Sprintf(blind, "its tokens", "--max-tokens")}
	}
	return nil
}

func about(m meter) string {
	if len(m.unmetered) > 0 {
		return "counting the trials that were cut short, about "
	}
	return ""
}

// checkMetered refuses a limit whose figure the harness does not give even for a trial that ran to its end.
func (s *spending) checkMetered(trial *schemas.Trial) error {
	switch {
	case s.limits.MaxCost > 0 && trial.CostUSD == nil && !trial.Unmetered.Cost:
		return errors.New("--max-cost cannot be kept, because the harness gave no cost for a trial; resume with --max-cost inf, and use --max-tokens instead")
	case s.limits.MaxTokens > 0 && trial.Tokens == nil && !trial.Unmetered.Tokens:
		return errors.New("--max-tokens cannot be kept, because the harness gave no token counts for a trial; resume with --max-tokens inf")
	}
	return nil
}
