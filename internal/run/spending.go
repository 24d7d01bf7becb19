package run

import (
	"errors"
	"fmt"

	"github.com/vaultgate/migrate/schemas"
)

// meter adds up one kind of spending: dollars or tokens.
type meter struct {
	// measured is the sum over the attempts whose figure is whole.
	measured float64
	// dearest is the most that one scored trial took, and dearestToken the most that one took for each token.
	// They price the attempts that have no whole figure, once hasBasis says that there was such a trial.
	dearest, dearestToken float64
	hasBasis              bool
	unmetered             []reading
	// unaccounted says that an attempt gave no figure, by no doing of the user's.
	// With no basis either, nothing bounds the spending.
	unaccounted bool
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
	m.hasBasis = true
	m.dearest = max(m.dearest, r.amount)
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
		m.unaccounted = m.unaccounted || !attempt.Interrupted
	case amount != nil:
		m.addWhole(r, scored)
	}
}

func (m *meter) isUnbounded() bool { return m.unaccounted && !m.hasBasis }

// caveat goes before a total that is partly an estimate.
func (m *meter) caveat() string {
	if len(m.unmetered) > 0 {
		return "counting the trials that were cut short, about "
	}
	return ""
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

// acceptUnmetered keeps the attempts so far from stopping the run just because they cannot be priced.
func (s *spending) acceptUnmetered() {
	s.cost.unaccounted = false
	s.tokens.unaccounted = false
}

// stop says why no further trial may start, or is nil.
func (s *spending) stop() *Stop {
	const unbounded = "a trial was cut short without giving %s, and no finished trial shows what it may have used, " +
		"so %s cannot be kept"
	maxCost := s.limits.MaxCost
	maxTokens := float64(s.limits.MaxTokens)
	switch {
	case maxCost > 0 && s.cost.total() >= maxCost:
		reason := fmt.Sprintf("%s$%.2f is spent, which reaches --max-cost", s.cost.caveat(), s.cost.total())
		return &Stop{Kind: CostLimit, Reason: reason}
	case maxTokens > 0 && s.tokens.total() >= maxTokens:
		reason := fmt.Sprintf("%s%.0f tokens are spent, which reaches --max-tokens", s.tokens.caveat(), s.tokens.total())
		return &Stop{Kind: TokenLimit, Reason: reason}
	case maxCost > 0 && s.cost.isUnbounded():
		return &Stop{Kind: CostLimit, Reason: fmt.Sprintf(unbounded, "its cost", "--max-cost")}
	case maxTokens > 0 && s.tokens.isUnbounded():
		return &Stop{Kind: TokenLimit, Reason: fmt.Sprintf(unbounded, "its tokens", "--max-tokens")}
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
