package claude

import "github.com/vaultgate/migrate/schemas"

// modelUsage is what one model spent, as the stream's result gives it.
type modelUsage struct {
	Input        int      `json:"inputTokens"`
	CacheWritten int      `json:"cacheCreationInputTokens"`
	CacheRead    int      `json:"cacheReadInputTokens"`
	Output       int      `json:"outputTokens"`
	Thinking     int      `json:"thinkingTokens"`
	USD          *float64 `json:"costUSD"`
	CostBasis    string   `json:"costBasis"`
}

// messageUsage is what one request spent. Only the session log has its final counts.
type messageUsage struct {
	Input        int `json:"input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	Output       int `json:"output_tokens"`
	Details      struct {
		Thinking int `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

func (u *messageUsage) asModelUsage() modelUsage {
	return modelUsage{
		Input:        u.Input,
		CacheWritten: u.CacheWritten,
		CacheRead:    u.CacheRead,
		Output:       u.Output,
		Thinking:     u.Details.Thinking,
	}
}

// total adds up usages. The cost is absent if the CLI had to guess any model's price.
func total(usages []modelUsage) schemas.Usage {
	var sum schemas.Usage
	guessed := false
	for _, u := range usages {
		tokens := schemas.Tokens{Input: u.Input + u.CacheWritten, Cached: &u.CacheRead, Output: u.Output - u.Thinking}
		// The CLI also writes 0 when the server did not count thinking apart.
		if u.Thinking > 0 {
			tokens.Reasoning = &u.Thinking
		}
		sum = sum.Plus(schemas.Usage{Tokens: &tokens, CostUSD: u.USD})
		guessed = guessed || u.CostBasis == "unknown"
	}
	if guessed {
		sum.CostUSD = nil
	}
	return sum
}

// since takes what earlier turns spent off a session's total.
func since(session, earlier schemas.Usage) schemas.Usage {
	if session.Tokens == nil || earlier.Tokens == nil {
		return session
	}
	tokens := schemas.Tokens{
		Input:     max(0, session.Tokens.Input-earlier.Tokens.Input),
		Cached:    less(session.Tokens.Cached, earlier.Tokens.Cached),
		Output:    max(0, session.Tokens.Output-earlier.Tokens.Output),
		Reasoning: less(session.Tokens.Reasoning, earlier.Tokens.Reasoning),
	}
	return schemas.Usage{Tokens: &tokens, CostUSD: less(session.CostUSD, earlier.CostUSD)}
}

// less subtracts two values, of which either may be absent.
func less[N int | float64](whole, part *N) *N {
	if whole == nil || part == nil {
		return whole
	}
	return new(max(0, *whole-*part))
}
