package schemas

// Usage is what a trial or a turn spent.
type Usage struct {
	ElapsedSeconds *float64 `json:"elapsed_seconds,omitzero"`
	Tokens         *Tokens  `json:"token_counts,omitzero"`
	CostUSD        *float64 `json:"cost_usd,omitzero"`
}

// Unmetered marks the figures that lack part of what was spent, because a turn was cut short before it gave them.
type Unmetered struct {
	Cost   bool `json:"cost,omitzero"`
	Tokens bool `json:"tokens,omitzero"`
}

// Drafting is what drafting and tryouts spent before a run began.
type Drafting struct {
	Usage     `json:",embed"`
	Unmetered Unmetered `json:"unmetered,omitzero"`
}

// With adds more spending.
func (d Drafting) With(usage Usage, unmetered Unmetered) Drafting {
	d.Usage = d.Plus(usage)
	d.Unmetered.Cost = d.Unmetered.Cost || unmetered.Cost
	d.Unmetered.Tokens = d.Unmetered.Tokens || unmetered.Tokens
	return d
}

// Plus adds two usages. A value that neither measured stays absent.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		ElapsedSeconds: sum(u.ElapsedSeconds, other.ElapsedSeconds),
		Tokens:         sumTokens(u.Tokens, other.Tokens),
		CostUSD:        sum(u.CostUSD, other.CostUSD),
	}
}

func sumTokens(a, b *Tokens) *Tokens {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return &Tokens{
		Input:     a.Input + b.Input,
		Cached:    sum(a.Cached, b.Cached),
		Output:    a.Output + b.Output,
		Reasoning: sum(a.Reasoning, b.Reasoning),
	}
}

// sum adds two values, of which either may be absent.
func sum[N int | float64](a, b *N) *N {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return new(*a + *b)
}

// Tokens are four counts that do not overlap.
type Tokens struct {
	// Input includes tokens written to a cache, and not those read from one.
	Input  int  `json:"input"`
	Cached *int `json:"cached,omitzero"`
	// Output includes reasoning only where the harness does not count it apart.
	Output    int  `json:"output"`
	Reasoning *int `json:"reasoning,omitzero"`
}

// Total is the sum of all four counts.
func (t Tokens) Total() int {
	total := t.Input + t.Output
	if t.Cached != nil {
		total += *t.Cached
	}
	if t.Reasoning != nil {
		total += *t.Reasoning
	}
	return total
}
