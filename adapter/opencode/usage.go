package opencode

import (
	"maps"
	"slices"

	"github.com/vaultgate/migrate/schemas"
)

// spending sums up what some requests used.
type spending struct {
	usage schemas.Usage
	// unpriced says that the price of some request is not known.
	unpriced bool
}

// add counts a request. The CLI writes 0 for whatever it does not know.
func (s *spending) add(p *part) {
	counts := p.Tokens
	tokens := schemas.Tokens{
		Input:  counts.Input + counts.Cache.Write,
		Cached: new(counts.Cache.Read),
		Output: counts.Output,
	}
	if counts.Reasoning > 0 {
		tokens.Reasoning = new(counts.Reasoning)
	}
	if tokens.Total() > 0 {
		s.usage = s.usage.Plus(schemas.Usage{Tokens: &tokens, CostUSD: new(p.USD)})
		s.unpriced = s.unpriced || p.USD == 0
	}
}

func (s *spending) tokens() int {
	if s.usage.Tokens == nil {
		return 0
	}
	return s.usage.Tokens.Total()
}

// used gives the CLI's own count, unless that lacks a request that was cut off. The two are never added up.
func (r *reader) used(cutOff bool) schemas.Usage {
	var metered spending
	for _, request := range slices.Sorted(maps.Keys(r.metered)) {
		metered.add(r.metered[request])
	}
	fullest := r.reported
	if cutOff && metered.tokens() > fullest.tokens() {
		fullest = metered
	}
	if fullest.unpriced {
		fullest.usage.CostUSD = nil
	}
	return fullest.usage
}
